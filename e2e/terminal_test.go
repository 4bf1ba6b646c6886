//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/vt"
	"golang.org/x/sys/unix"
)

const (
	enter = "\r"
	// escape is in the kitty protocol's form, since a bare ESC and the next key can be read as alt+key.
	escape = "\x1b[27u"
	tab    = "\t"
	ctrlD  = "\x04"
)

// terminal is the program on a pty, with an emulated screen.
type terminal struct {
	*process
	keyboard, line *os.File

	mu       sync.Mutex
	emulator *vt.Emulator
}

// terminal starts the program, which without arguments is the dashboard.
func (s *space) terminal(width, height int, args ...string) *terminal {
	s.t.Helper()
	keyboard, line, err := openPty()
	if err != nil {
		s.t.Fatal(err)
	}
	term := &terminal{keyboard: keyboard, line: line, emulator: vt.NewEmulator(80, 24)}
	s.t.Cleanup(func() { _, _ = line.Close(), keyboard.Close() })
	term.resize(width, height)
	command := s.command(args...)
	command.Stdin, command.Stdout, command.Stderr = line, line, line
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term.process = launch(s.t, command)
	go func() { _, _ = io.Copy(io.MultiWriter(&term.stdout, term), keyboard) }()
	go func() { _, _ = io.Copy(keyboard, term.emulator) }() // its answers to the program's queries
	return term
}

func (term *terminal) Write(output []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.Write(output)
}

func (term *terminal) resize(width, height int) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(cmp.Or(width, 80), cmp.Or(height, 24)) // zero is a terminal that reports no size
	if err := unix.IoctlSetWinsize(int(term.keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(width), Row: uint16(height)}); err != nil {
		panic(err)
	}
}

func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

func (term *terminal) fullScreen() bool {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.IsAltScreen()
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.keyboard.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

func (term *terminal) await(what string, holds func(screen string) bool) {
	term.t.Helper()
	eventually(term.t, lazy(func() string { return what + " on:\n" + term.screen() + term.autopsy() }), func() bool { return holds(term.screen()) })
}

// autopsy says how the program ended, or else has it show where its goroutines are.
func (term *terminal) autopsy() string {
	select {
	case <-term.ended:
	default:
		_ = term.cmd.Process.Signal(syscall.SIGQUIT)
		<-term.ended
	}
	output := term.stdout.String()
	return fmt.Sprintf("\n%s, after writing:\n%q", term.cmd.ProcessState, output[max(len(output)-20000, 0):])
}

// see waits until all the texts are on the screen at once, wherever lines break.
func (term *terminal) see(texts ...string) {
	term.t.Helper()
	term.await(fmt.Sprintf("%q", texts), func(screen string) bool {
		for _, text := range texts {
			if !shows(screen, text) {
				return false
			}
		}
		return true
	})
}

func (term *terminal) seeNo(text string) {
	term.t.Helper()
	term.await(fmt.Sprintf("no %q", text), func(screen string) bool { return !shows(screen, text) })
}

func shows(screen, text string) bool {
	return strings.Contains(strings.Join(strings.Fields(strings.ReplaceAll(screen, "│", " ")), " "), text)
}
