package suite

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// allListeners is asked of every boot, for the tests that depend on the files behind it.
const allListeners = input.Event + "*"

// bootCache holds the last reference boot of each way of booting. A stored boot does not change.
type bootCache struct {
	mu    sync.Mutex
	byWay map[string]keptBoot
}

type keptBoot struct {
	key  tree.Hash
	boot *task.Boot
}

// references is a call's reference boots.
type references struct {
	// boot is Laravel's ordinary one, which also describes PHP. ways has those of test cases that boot the app in their own way.
	boot *task.Boot
	ways map[string]*task.Boot
	// alongside is the boot jobs until they are dispatched.
	alongside []dispatch.Work
	// lastWritten is when a boot job ended, if it wrote into the project.
	lastWritten time.Time
}

// reference is never nil. A way that has no boot answers nothing.
func (s *session) reference(way string) *task.Boot {
	if way == "" {
		return s.boot
	}
	if boot := s.ways[way]; boot != nil {
		return boot
	}
	return &task.Boot{}
}

// planBoots takes each reference boot that the records need from the last call if it still holds, and else prepares its job.
func (s *session) planBoots() {
	keys := append(s.book.Keys(input.IsOutput), allListeners)
	ways := []string{""}
	for _, key := range s.book.Keys(func(key string) bool { return strings.HasPrefix(key, input.Way) }) {
		ways = append(ways, key[len(input.Way):])
	}
	for _, way := range ways {
		if boot := s.knownBoot(way, keys); boot != nil {
			s.setReference(way, boot)
			continue
		}
		s.letFilesSettle(s.began)
		s.alongside = append(s.alongside, s.bootWork(way, keys, func() {}))
	}
}

func (s *session) setReference(way string, boot *task.Boot) {
	switch {
	case way == "":
		s.boot = boot
	case s.ways == nil:
		s.ways = map[string]*task.Boot{way: boot}
	default:
		s.ways[way] = boot
	}
}

// bootWork is the job that makes a way's reference boot, and then calls done.
func (s *session) bootWork(way string, keys []string, done func()) dispatch.Work {
	query := task.BootQuery{Setup: s.setup, Way: way, Keys: keys}
	query.Record, query.Filters = &task.Record{Laravel: s.toolchain.Laravel}, task.Filters{}
	return dispatch.Inquiry(s.run, dispatch.Work{Kind: task.KindBoot, Payload: query}, func(boot task.Boot) error {
		s.takeBoot(way, &boot)
		done()
		return nil
	})
}

// awaitBoots does the boot jobs, unless they have run beside discovery.
func (s *session) awaitBoots() error {
	if len(s.alongside) == 0 {
		return nil
	}
	return s.run.Dispatch(s.takeAlongside())
}

func (s *session) takeBoot(way string, boot *task.Boot) {
	s.setReference(way, boot)
	if boot.Variables != nil && way == "" {
		maps.Copy(s.now.values, boot.Own)
		s.now.environment = s.environmentOf(boot.Variables)
	}
	sound := boot.Failure == "" && len(boot.PHP) > 0
	if boot.Trail != nil {
		s.addCommands(boot.Trail)
		sound = sound && boot.Trail.Unsettled == ""
		for key := range boot.Trail.Facts {
			if strings.HasPrefix(key, input.Wrote) {
				s.lastWritten = time.Now()
			}
		}
	}
	// Nothing here tells when another machine's PHP or variables change.
	if sound && s.shared == nil {
		s.keepBoot(way, boot)
	}
}

func (s *session) takeAlongside() (work []dispatch.Work) {
	work, s.alongside = s.alongside, nil
	return work
}

// letFilesSettle waits until a file that was written before then cannot pass for one written during a job.
func (s *session) letFilesSettle(then time.Time) { time.Sleep(time.Until(then.Add(tree.Lag))) }

// bootKey covers what a boot rests on besides its trail's facts. Laravel finds some folders without the recorder's knowledge.
func (s *session) bootKey(boot *task.Boot) tree.Hash {
	digest := tree.NewDigest()
	digest.Add(string(s.snapshot.Names), s.setup.Packages, s.setup.Runner, s.config.Path, s.caller.PHP, s.now.environment.All,
		s.now.value(input.Namespaces), s.setup.Mode, strings.Join(s.setup.Prepared, " "), strings.Join(s.snapshot.Links, "\x00"))
	unseen := []string{input.Tree}
	if boot.Trail != nil {
		unseen = boot.Trail.Keys()
	}
	for _, key := range unseen {
		if kind, _ := input.Split(key); key != input.Vendor && (kind == input.Tree || kind == input.Command) {
			digest.Add(key, s.now.value(key))
		}
	}
	return digest.Sum()
}

func (s *session) keepBoot(way string, boot *task.Boot) {
	key := s.bootKey(boot)
	s.boots.mu.Lock()
	defer s.boots.mu.Unlock()
	if s.boots.byWay == nil {
		s.boots.byWay = map[string]keptBoot{}
	}
	s.boots.byWay[way] = keptBoot{key, boot}
}

func (s *session) knownBoot(way string, keys []string) *task.Boot {
	s.boots.mu.Lock()
	kept := s.boots.byWay[way]
	s.boots.mu.Unlock()
	boot := kept.boot
	if boot == nil || kept.key != s.bootKey(boot) {
		return nil
	}
	for file, signature := range boot.MadeOf {
		if tree.Stat(file) != signature {
			return nil
		}
	}
	if s.toolchain.Laravel && slices.ContainsFunc(keys, func(key string) bool { return boot.Answers[key] == "" }) {
		return nil
	}
	if boot.Trail == nil {
		return boot
	}
	s.now.prefetch(slices.DeleteFunc(slices.Collect(maps.Keys(boot.Trail.Facts)), func(key string) bool {
		_, known := s.now.values[key]
		return known || !input.OnDisk(key)
	}))
	for key, value := range boot.Trail.Facts {
		if input.OnDisk(key) && s.now.value(key) != value {
			// The boot job may write what is missing.
			clear(s.now.values)
			return nil
		}
	}
	return boot
}

// learnAnswers adds what a test found of a kept boot, which spares the next call a boot job.
func (s *session) learnAnswers(way string, answers map[string]string) {
	s.boots.mu.Lock()
	defer s.boots.mu.Unlock()
	kept := s.boots.byWay[way]
	// Each copy that is made here shares the trail of the boot that it was made from.
	if kept.boot == nil || kept.boot.Trail != s.reference(way).Trail {
		return
	}
	richer := *kept.boot
	richer.Answers = maps.Clone(answers)
	maps.Copy(richer.Answers, kept.boot.Answers)
	s.boots.byWay[way] = keptBoot{kept.key, &richer}
}

func (s *session) isProvider(file string) bool {
	return s.boot.Trail != nil && s.boot.Trail.Outputs[input.Provider+file] != ""
}
