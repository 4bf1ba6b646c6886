package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/unstick-k8s/unstick/internal/cluster"
	"github.com/unstick-k8s/unstick/internal/report"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
)

func (a *app) explainCommand() *cobra.Command {
	output := newFormat("text", "json", "yaml")
	command := &cobra.Command{
		Use: "explain [NS/]POD", Short: "Say why a pod is stuck, or why it is not", Args: cobra.ExactArgs(1),
		Example: "  unstick explain shop/crashes", ValidArgsFunction: a.completePods,
		RunE: func(command *cobra.Command, args []string) error {
			return a.explain(command.Context(), args[0], output.chosen)
		},
	}
	addOutputFlag(command, output)
	return command
}

func (a *app) explain(ctx context.Context, argument, output string) error {
	pod, err := a.flags.parsePod(argument)
	if err != nil {
		return err
	}
	opened, err := a.open(ctx, unwatched)
	if err != nil {
		return err
	}
	defer opened.Close()
	if pod, err = a.locate(ctx, opened, pod); err != nil {
		return err
	}
	inspection, err := opened.Inspect(ctx, pod)
	if errors.Is(err, cluster.ErrGone) {
		return fmt.Errorf("there is no pod %s", pod)
	} else if err != nil {
		return err
	}
	status := opened.Status()
	if facts := inspection.Facts; facts.Pod.Node != "" && facts.Nodes == model.Unseen && !slices.Contains(status.Unseen, "nodes") {
		status.Unseen, status.Notices = append(status.Unseen, "nodes"), append(status.Notices, cluster.NodesHidden)
	}
	a.warnOf(status)
	if output == "text" {
		return report.Sections(a.out, describe.Details(inspection, status, opened.Now()))
	}
	single := &board.Board{Status: status}
	if inspection.Item != nil {
		single.Items = []*board.Item{inspection.Item}
	}
	document := struct {
		report.FindingList
		NotStuck string `json:"notStuck,omitempty"`
	}{FindingList: report.NewFindingList(single, opened.Now())}
	if inspection.Item == nil {
		document.NotStuck = model.Clean(inspection.WhyNot)
	}
	if output == "yaml" {
		return report.YAML(a.out, document)
	}
	return report.JSON(a.out, document)
}
