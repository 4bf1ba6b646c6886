// Package policyimport converts the settings of other tools into a policy that enforces nothing.
package policyimport

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/policy"
	"github.com/unstick-k8s/unstick/model/yamlfile"
)

// Result is a converted policy.
type Result struct {
	// Policy is the text of a valid policy file, with the notes as its first comment.
	Policy string
	// Notes lists the settings whose meaning differs or is lost, each as FILE:LINE: message.
	Notes []string
}

// conversion gathers the rules and notes of one file.
type conversion struct {
	file      string
	tool      string
	rules     []rule
	perMinute int
	notes     []note
}

type note struct {
	line int
	text string
}

// starting lists the reasons of a pod that has a node and is still Pending.
var starting = []model.Reason{model.ImagePull, model.Config, model.Volume, model.Sandbox, model.StartError, model.Init, model.Stalled}

// Convert reads Armada's pending pod checks or a descheduler policy, by itself, in a ConfigMap or in Helm values.
func Convert(file string, data []byte) (Result, error) {
	source, documents := yamlfile.Read(file, data)
	c := &conversion{file: file}
	for _, document := range unwrapped(documents) {
		if !c.descheduler(document) {
			c.armada(document)
		}
	}
	if err := source.Err(); err != nil {
		return Result{}, err
	}
	if c.tool == "" {
		return Result{}, fmt.Errorf("%s: found neither Armada's pendingPodChecks nor a DeschedulerPolicy", file)
	}
	notes := c.sortedNotes()
	if len(c.rules) == 0 {
		return Result{}, errors.New(strings.Join(append(notes, file+": nothing here can become a rule"), "\n"))
	}
	text, err := c.render(notes)
	if err == nil {
		_, err = policy.Parse("result", []byte(text))
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s: its settings make no valid policy: %w", file, err)
	}
	return Result{Policy: text, Notes: notes}, nil
}

// unwrapped replaces each ConfigMap with the settings in it.
func unwrapped(documents []yamlfile.Value) (settings []yamlfile.Value) {
	for _, document := range documents {
		if document.Get("kind").Peek() != "ConfigMap" {
			settings = append(settings, document)
			continue
		}
		for _, entry := range entries(document.Get("data")) {
			if text := strings.ToLower(entry.Peek()); strings.Contains(text, "deschedulerpolicy") || strings.Contains(text, "pendingpodchecks") {
				settings = append(settings, entry.Embedded()...)
			}
		}
	}
	return settings
}

// differs notes a setting that is carried over with another meaning.
func (c *conversion) differs(at yamlfile.Value, format string, args ...any) {
	c.notes = append(c.notes, note{at.Line(), "differs: " + fmt.Sprintf(format, args...)})
}

// lost notes a setting that is not carried over.
func (c *conversion) lost(at yamlfile.Value, format string, args ...any) {
	c.notes = append(c.notes, note{at.Line(), "lost: " + fmt.Sprintf(format, args...)})
}

// noteUnreadKeys notes every key that is set and not among those read, so that none goes unmentioned.
func (c *conversion) noteUnreadKeys(parent yamlfile.Value, why map[string]string, read ...string) {
	for _, entry := range entries(parent) {
		if entry.Blank() || slices.ContainsFunc(read, func(key string) bool { return strings.EqualFold(key, entry.Key()) }) {
			continue
		}
		if reason, known := why[entry.Key()]; !known {
			c.lost(entry, "%s: an unknown setting; if it spares some pods, the result is wider", entry.Key())
		} else if !strings.EqualFold(entry.Peek(), "false") {
			c.lost(entry, "%s: %s", entry.Key(), reason)
		}
	}
}

func (c *conversion) sortedNotes() (notes []string) {
	slices.SortStableFunc(c.notes, func(a, b note) int { return a.line - b.line })
	for _, n := range c.notes {
		if text := model.Clean(fmt.Sprintf("%s:%d: %s", c.file, n.line, n.text)); !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	return notes
}
