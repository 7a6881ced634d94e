package worker

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"
)

func TestAGathererLosesNothingAsRushesComeAndGo(t *testing.T) {
	reader, writer, err := newGatherer()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	var sent bytes.Buffer
	go func() {
		for i := range 3 * 20 * minRush {
			_, _ = fmt.Fprintf(io.MultiWriter(&sent, writer), "{%064d}\n", i)
			if i%(20*minRush) == 0 {
				time.Sleep(3 * gatherFor)
			}
		}
		_ = writer.Close()
	}()
	got, err := io.ReadAll(reader)
	if err != nil || !bytes.Equal(got, sent.Bytes()) {
		t.Fatalf("read %d of %d bytes: %v", len(got), sent.Len(), err)
	}
}

func TestARushOutlastsAShortGapAndNoSlowTests(t *testing.T) {
	var g gatherer
	now := time.Now()
	for range 10 * maxRush {
		now = now.Add(3 * rushPace)
		g.count(2, now)
	}
	if g.inRush(now) {
		t.Error("slow tests made a rush")
	}
	g.count(10*maxRush, now)
	if !g.inRush(now.Add(5 * gatherFor)) {
		t.Error("a short gap ended the rush")
	}
	if g.inRush(now.Add(maxRush * rushPace)) {
		t.Error("the rush outlasted a long gap")
	}
}
