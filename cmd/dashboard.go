package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unstick-k8s/unstick/internal/cluster"
	"github.com/unstick-k8s/unstick/internal/config"
	"github.com/unstick-k8s/unstick/internal/podlog"
	"github.com/unstick-k8s/unstick/internal/redact"
	"github.com/unstick-k8s/unstick/internal/report"
	"github.com/unstick-k8s/unstick/internal/session"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/preview"
	"github.com/unstick-k8s/unstick/themes"
	"github.com/unstick-k8s/unstick/ui"
)

const historyShown = 500

type dashboardFlags struct {
	theme                string
	ascii, noMouse, bell bool
}

func (a *app) addDashboard(root *cobra.Command) {
	var look dashboardFlags
	root.Flags().StringVar(&look.theme, "theme", "", "A theme's `name` or file, or a k9s skin (default: by the terminal's background)")
	root.Flags().BoolVar(&look.ascii, "ascii", false, "Draw with ASCII characters only")
	root.Flags().BoolVar(&look.noMouse, "no-mouse", false, "Leave the mouse to the terminal, for selecting text")
	root.Flags().BoolVar(&look.bell, "bell", false, "Ring the terminal's bell when a workload goes down")
	root.RunE = func(command *cobra.Command, _ []string) error {
		if !isTerminal(a.out) || os.Getenv("TERM") == "dumb" || (!isTerminal(a.in) && !slices.Contains(a.flags.files, "-")) {
			return a.list(command, newListOptions())
		}
		return a.dashboard(command.Context(), look)
	}
}

func (a *app) dashboard(ctx context.Context, look dashboardFlags) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	lender := &terminalLender{logins: make(chan func()), ended: ctx.Done()}
	switchTo := func(ctx context.Context, kubeContext string, namespaces []string) (ui.Source, error) {
		return a.switchTo(ctx, kubeContext, namespaces, lender)
	}
	options := ui.Options{Out: a.out, Logins: lender.logins}
	if isTerminal(a.in) {
		options.In = a.in // else the dump came that way, and the keys come from the terminal itself
	}
	stored, err := config.Load()
	if err != nil {
		return err
	}
	settings := stored.For("")
	if a.flags.live() {
		kubeconfig, current := a.flags.load("")
		_, options.Contexts = cluster.Contexts(kubeconfig)
		settings, options.Open = stored.For(current), switchTo
	} else if !slices.Contains(a.flags.files, "-") {
		options.Open = switchTo
	}
	options.NoMouse, options.Bell = look.noMouse || settings.NoMouse, look.bell || settings.Bell
	if options.ASCII = look.ascii || settings.ASCII; look.theme != "" || settings.Theme != "" {
		loaded, err := themes.Load(cmp.Or(look.theme, settings.Theme), config.Dir())
		if err != nil {
			return err
		}
		options.Theme = &loaded
	}

	stray, err := divertStderr(a.errOut)
	if err != nil {
		return err
	}
	defer stray.restore()
	lender.stray = stray
	opened, err := a.open(ctx, func(options *session.Options) {
		options.Notices = stored.Warnings // the screen covers stderr
		options.Depth, options.BorrowTerminal = session.Incidents, lender.lend
	})
	if err != nil {
		return err
	}
	stray.hold(true)
	lender.taken.Store(true)
	restoreOnCrash(a.out)
	options.Source = source{opened}
	return ui.Run(ctx, options)
}

func (a *app) switchTo(ctx context.Context, kubeContext string, namespaces []string, lender *terminalLender) (ui.Source, error) {
	options, err := a.sessionOptions(kubeContext)
	if err != nil {
		return nil, err
	}
	options.Unattended, options.Scope.Namespaces, options.Scope.OwnIfForbidden = true, namespaces, true
	options.Depth, options.BorrowTerminal = session.Incidents, lender.lend
	opened, err := session.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return source{opened}, nil
}

// source adds the reports that the dashboard asks for to a session.
type source struct{ *session.Session }

func (s source) History(context.Context) ([]model.Section, error) {
	history, err := s.Journal.Read("")
	var sections []model.Section
	for _, damage := range history.Damage {
		sections = append(sections, model.Section{Lines: []model.Line{{Text: damage, Tone: model.Caution}}})
	}
	for _, entry := range history.Actions[:min(len(history.Actions), historyShown)] {
		sections = append(sections, report.HistorySection(entry))
	}
	if len(history.Actions) > historyShown {
		sections = append(sections, model.Section{Lines: []model.Line{{Text: "unstick history lists the older ones", Tone: model.Muted}}})
	}
	return sections, err
}

func (s source) Preview(current *board.Board, pod model.Ref) []model.Section {
	ledger, err := s.Spent(context.Background())
	sections := preview.Make(current, ledger, s.Now()).Sections()
	if err != nil && current.Status.Enforced {
		sections[0].Lines = append(sections[0].Lines, model.Line{Tone: model.Caution, Text: "What the enforcer has spent is left out: " + err.Error()})
	}
	if i := slices.IndexFunc(current.Items, func(item *board.Item) bool { return item.Pod.Ref == pod }); i >= 0 {
		sections = slices.Insert(sections, min(1, len(sections)), preview.Pod(current.Policy, current.Items[i]))
	}
	return sections
}

func (s source) HandOver(current *board.Board) (string, error) {
	var problem error
	history := historyForReport(s.Session, current, func(text string) { problem = errors.New(text) })
	if problem != nil {
		return "", problem
	}
	return s.writeNew("handover", ".md", func(out io.Writer) error { return report.HandOver(out, current, history, s.Now()) })
}

// SaveLog redacts the log, as a saved file tends to be passed on.
func (s source) SaveLog(request podlog.Request, text string) (string, error) {
	return s.writeNew("log-"+url.PathEscape(request.Pod.Name+"-"+request.Container), ".txt", func(out io.Writer) error {
		var clean strings.Builder
		for line := range strings.Lines(redact.Log(text)) {
			clean.WriteString(model.Clean(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")) + "\n")
		}
		_, err := io.WriteString(out, clean.String())
		return err
	})
}

// writeNew writes to the working folder, for its owner alone, and never over an earlier file.
func (s source) writeNew(about, extension string, write func(io.Writer) error) (string, error) {
	base := "unstick-" + about + "-" + s.Now().Format("20060102-150405")
	for name, number := base, 2; ; name, number = fmt.Sprintf("%s-%d", base, number), number+1 {
		file, err := os.OpenFile(name+extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		return filepath.Base(file.Name()), errors.Join(write(file), file.Close())
	}
}
