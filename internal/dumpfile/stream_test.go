package dumpfile

import (
	"bytes"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unstick-k8s/unstick/model"
)

func TestListsAreVisitedWhileTheyAreRead(t *testing.T) {
	const count = 2000
	whole := list(strings.Repeat(podJSON+",", count-1) + podJSON)
	for name, content := range map[string]string{"JSON": whole, "YAML": asYAML(whole)} {
		t.Run(name, func(t *testing.T) {
			input := strings.NewReader(content)
			visited, furthestAhead := 0, 0
			must(Read([]string{"-"}, input, func(runtime.Object) {
				visited++
				furthestAhead = max(furthestAhead, len(content)-input.Len()-visited*len(content)/count)
			}))
			if visited != count || furthestAhead > 3*bufferSize {
				t.Errorf("visited %d of %d pods, and read up to %d bytes ahead", visited, count, furthestAhead)
			}
		})
	}
}

// FuzzRead checks that errors are safe to print, and that whatever is read fits in a snapshot.
func FuzzRead(f *testing.F) {
	for _, content := range sameObjects() {
		f.Add([]byte(content))
	}
	for _, test := range refusals() {
		f.Add([]byte(test.content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		objects, info, err := collect(smallLimits, string(content), "-")
		if err != nil {
			if text := err.Error(); model.Clean(text) != text || !strings.HasPrefix(text, "standard input: ") {
				t.Fatalf("error %q", text)
			}
			return
		}
		reopened, _ := mustRead(t, snapshotOf(t, info, objects...))
		wantEqual(t, len(objects), len(reopened))
	})
}

func BenchmarkRead(b *testing.B) {
	recorded := sampleCase("recorded.json")
	for name, content := range map[string][]byte{"JSON": []byte(recorded), "YAML": []byte(asYAML(recorded))} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				must(Read([]string{"-"}, bytes.NewReader(content), func(runtime.Object) {}))
			}
		})
	}
}
