package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unstick-k8s/unstick/internal/journal"
	"github.com/unstick-k8s/unstick/internal/report"
	"github.com/unstick-k8s/unstick/internal/session"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

type listOptions struct {
	output                     *format
	watch, exitCode, noHeaders bool
}

func newListOptions() *listOptions {
	return &listOptions{output: newFormat("table", "wide", "json", "yaml", "name", "markdown")}
}

func addOutputFlag(command *cobra.Command, output *format) {
	command.Flags().VarP(output, "output", "o", "One of: "+strings.Join(output.known, ", "))
	completeWith(command, "output", output.known)
}

func (a *app) listCommand() *cobra.Command {
	options := newListOptions()
	command := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "Print the stuck pods", Args: cobra.NoArgs,
		Example: "  unstick list -n batch --reason ImagePull\n  unstick list -o markdown > handover.md\n  unstick list -f dump.json -o json",
		RunE:    func(command *cobra.Command, _ []string) error { return a.list(command.Context(), options) },
	}
	addOutputFlag(command, options.output)
	command.Flags().BoolVarP(&options.watch, "watch", "w", false, "Keep running, and print one line or JSON object for each change")
	command.Flags().BoolVar(&options.exitCode, "exit-code", false, "Exit with 3 if any pod is stuck")
	command.Flags().BoolVar(&options.noHeaders, "no-headers", false, "Leave out the table's heading")
	return command
}

func (a *app) list(ctx context.Context, options *listOptions) error {
	if output := options.output.chosen; options.watch && (options.exitCode || len(a.flags.files) > 0 || output == "markdown" || output == "name") {
		return usagef("--watch does not go with --exit-code, -f, -o markdown or -o name")
	}
	opened, err := a.open(ctx, nil)
	if err != nil {
		return err
	}
	defer opened.Close()
	current, err := a.complete(ctx, opened)
	if err != nil {
		// What could be seen despite a refusal is still of use, but never counts as an answer.
		if current != nil && current.Status.State == board.Forbidden && len(current.Items) > 0 && !options.watch {
			_ = a.printBoard(opened, current, options) // the refusal is the error to report
		}
		return err
	}
	if options.watch {
		return a.watch(ctx, opened, current, options.output.chosen)
	}
	if err := a.printBoard(opened, current, options); err != nil {
		return err
	}
	if options.exitCode && len(current.Items) > 0 {
		return exitError(exitStuck)
	}
	return nil
}

func (a *app) printBoard(opened *session.Session, current *board.Board, options *listOptions) error {
	now := opened.Now()
	switch output := options.output.chosen; {
	case output == "json":
		return report.JSON(a.out, report.NewFindingList(current, now))
	case output == "yaml":
		return report.YAML(a.out, report.NewFindingList(current, now))
	case output == "name":
		return report.Names(a.out, current)
	case output == "markdown":
		return report.HandOver(a.out, current, historyForReport(opened, current, a.warn), now)
	case len(current.Items) == 0:
		_, err := fmt.Fprintln(a.errOut, model.Clean(nothingStuck(current)))
		return err
	}
	return report.Table(a.out, current, now, options.output.chosen == "wide", !options.noHeaders)
}

// historyForReport is empty for a dump, whose actions were not this user's.
func historyForReport(opened *session.Session, current *board.Board, warn func(string)) journal.History {
	if current.Status.State == board.File {
		return journal.History{}
	}
	history, err := opened.Journal.Read("")
	if err != nil {
		warn("the report lacks what was done: " + err.Error())
	}
	return history
}

func nothingStuck(current *board.Board) string {
	status, where := current.Status, "all namespaces"
	if len(status.Namespaces) > 0 {
		existing := slices.DeleteFunc(slices.Clone(status.Namespaces), func(name string) bool { return slices.Contains(status.MissingNamespaces, name) })
		if where = strings.Join(existing, ", "); where == "" {
			return "There is nothing to look at; check the namespace and the context."
		}
	}
	if status.Filter != "" {
		return fmt.Sprintf("No stuck pod matches %s in %s.", status.Filter, where)
	}
	return fmt.Sprintf("No stuck pods among %s in %s.", model.Plural(current.Pods, "pod"), where)
}

// watch runs until it is interrupted. An outage is a line of output, not an end.
func (a *app) watch(ctx context.Context, opened *session.Session, current *board.Board, output string) (err error) {
	var changes report.Changes
	for ; current != nil; current, _ = opened.Next(ctx, current) { // only the end of ctx gives no board
		for _, change := range changes.Since(current, opened.Now()) {
			switch output {
			case "json":
				err = report.JSONLine(a.out, change)
			case "yaml":
				fmt.Fprintln(a.out, "---")
				err = report.YAML(a.out, change)
			default:
				err = change.Print(a.out, output == "wide")
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
