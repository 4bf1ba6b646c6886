package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/internal/report"
	"github.com/unstick-k8s/unstick/internal/session"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/model/plan"
)

type actionOptions struct {
	request          plan.Request
	dryRun, yes, all bool
	snoozeFor, wait  duration
	output           *format
}

func (a *app) actionCommands() []*cobra.Command {
	var commands []*cobra.Command
	for _, spec := range plan.Actions() {
		options := &actionOptions{request: plan.Request{Action: spec.Name}, snoozeFor: duration(time.Hour), output: newFormat("text", "json")}
		command := &cobra.Command{
			Use: string(spec.Name) + " [[NS/]POD...]", Short: spec.Summary, ValidArgsFunction: a.completePods,
			Long: spec.Summary + ".\n\nName the pods, or select them with -n or -A and any filters. " +
				"The plan is shown first,\nand nothing is written until you confirm.",
			RunE: func(command *cobra.Command, args []string) error {
				if err := refuseEmpty(command); err != nil {
					return err
				}
				return a.act(command.Context(), options, args)
			},
		}
		flags := command.Flags()
		flags.BoolVar(&options.dryRun, "dry-run", false, "Show the plan, tried as a server dry run, and write nothing")
		flags.BoolVarP(&options.yes, "yes", "y", false, "Do not ask; this lifts no guard")
		flags.BoolVar(&options.all, "all", false, "Mean every stuck pod in scope; with --yes and no filter, a destructive action needs it")
		flags.StringVar(&options.request.Note, "note", "", "Why, for the next person")
		flags.Var(&words[model.Guard]{"guard", model.Guards(), &options.request.Allow}, "allow", "Lift these guards: "+strings.Join(texts(model.Guards()), ", "))
		flags.Var(&options.wait, "wait", "How long to watch for the outcome (default: 20s to 1m, by the pod's grace period)")
		completeWith(command, "allow", texts(model.Guards()))
		addOutputFlag(command, options.output)
		switch spec.Asks {
		case action.Duration:
			flags.Var(&options.snoozeFor, "for", "How long to snooze")
		case action.Finalizer:
			flags.StringVar(&options.request.Finalizer, "finalizer", "", "The finalizer's `name`; needed when a pod has several")
		}
		commands = append(commands, command)
	}
	return commands
}

func (a *app) act(ctx context.Context, options *actionOptions, args []string) error {
	pods, err := a.namedPods(args)
	switch {
	case err != nil:
		return err
	case options.all && len(pods) > 0:
		return usagef("name the pods or give --all, not both")
	case len(pods) == 0 && !a.flags.filtered() && !options.all && options.yes && !options.dryRun && options.request.Action.Destructive():
		// This is what is left of a script's line when its variable is empty.
		return usagef("no pod is named and no filter given; pass --all if you mean every stuck pod in scope")
	case options.snoozeFor == 0:
		return usagef("--for must be more than 0")
	case !options.yes && !options.dryRun && !isTerminal(a.in):
		return errors.New("there is no terminal to confirm on; pass --yes, or --dry-run to see the plan")
	}
	opened, err := a.open(ctx, func(session *session.Options) {
		session.Unwatched, session.Wait = len(pods) > 0, time.Duration(options.wait)
	})
	if err != nil {
		return err
	}
	defer opened.Close()
	if pods, err = a.targets(ctx, opened, pods); err != nil || len(pods) == 0 {
		return err
	}
	options.request.SnoozeFor = time.Duration(options.snoozeFor)
	plans := opened.Prepare(ctx, pods, options.request, nil)
	for i := range plans {
		if p := &plans[i]; p.Finding != nil && !a.flags.filter.Admits(p.Finding) {
			p.Refuse("Changed", fmt.Sprintf("it is now in %s/%s, which the filter does not select", p.Finding.Reason, p.Finding.Cause))
		}
	}
	if err := a.showPlans(opened, plans, options); err != nil {
		return err
	}
	if !options.yes && !options.dryRun {
		if err := a.confirm(ctx, plans, opened.Context); err != nil {
			return err
		}
	}
	return a.execute(ctx, opened, plans, options)
}

func (a *app) namedPods(args []string) ([]model.Ref, error) {
	f := &a.flags
	if len(args) == 0 && len(f.namespaces) == 0 && !f.allNamespaces {
		return nil, usagef("name the pods, or select them by filter with -n or -A spelled out")
	}
	if len(args) > 0 && f.filtered() {
		return nil, usagef("name the pods or give a filter, not both")
	}
	var pods []model.Ref
	for _, argument := range args {
		pod, err := f.parsePod(argument)
		if err != nil {
			return nil, err
		}
		pods = append(pods, pod)
	}
	return pods, nil
}

// targets settles which pods are meant. A bare name is looked for elsewhere only after -n or -A.
func (a *app) targets(ctx context.Context, opened *session.Session, named []model.Ref) (pods []model.Ref, err error) {
	for _, pod := range named {
		if client := opened.Client(); pod.Namespace == "" && client != nil && len(a.flags.namespaces) == 0 && !a.flags.allNamespaces {
			pod.Namespace = client.Namespace()
		}
		if pod, err = a.locate(ctx, opened, pod); err != nil {
			return nil, err
		}
		if pod.UID = ""; !slices.Contains(pods, pod) {
			pods = append(pods, pod)
		}
	}
	if len(named) > 0 {
		return pods, nil
	}
	current, err := a.complete(ctx, opened)
	if err != nil {
		return nil, err
	}
	for _, item := range current.Sorted() {
		pods = append(pods, item.Pod.Ref)
	}
	if len(pods) == 0 {
		fmt.Fprintln(a.errOut, model.Clean(nothingStuck(current)))
	}
	return pods, nil
}

func (a *app) showPlans(opened *session.Session, plans []plan.Plan, options *actionOptions) error {
	out := a.out
	if options.output.chosen == "json" {
		out = a.errOut
	}
	what, sections := model.Plural(len(plans), "pod"), describe.Plans(plans)
	if len(plans) == 1 {
		if what, sections = plans[0].Pod.String(), describe.Plan(&plans[0]); plans[0].Refusal != nil {
			return nil // the result says it all
		}
	}
	// The summary goes last, so that it is still on the screen beside the question.
	summary := sections[0]
	summary.Title = fmt.Sprintf("%s %s in context %s", options.request.Action, what, cmp.Or(opened.Context, "(none)"))
	if err := report.Sections(out, append(sections[1:], summary)); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out)
	return err
}
