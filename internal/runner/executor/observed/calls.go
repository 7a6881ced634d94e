package observed

import (
	"cmp"
	"strconv"
	"strings"

	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/runner/executor/event"
)

// reaches has the key that stands for what an unseen call may have read. Any other reach is the whole tree.
var reaches = map[string]input.Kind{"names": input.Names, "assets": input.Assets, "variables": input.AllVariables}

// addCalls adds the calls that the recorder cannot follow, and the skips.
func (b builder) addCalls() {
	for _, command := range b.raw.Commands {
		b.observation.Commands = append(b.observation.Commands, task.Command{
			Line: strings.ReplaceAll(command.Line, b.reader.project.Root, input.RootMark), Folder: b.places.Name(command.Folder),
			Steered: command.Steered, At: b.placeOf(command.Caller), Step: b.stepOf(command.Caller),
		})
	}
	for _, call := range b.raw.Unseen {
		b.observation.AddExtraKeys(b.stepOf(call.Caller), b.keysOf(call)...)
	}
	b.observation.SkipsSeen = b.raw.Skips.Seen
	if skip := b.raw.Skips.Conditional; skip != nil {
		b.observation.ConditionalSkip = b.placeOf(*skip)
	}
}

// keysOf lists the inputs that stand for what a call has read.
func (b builder) keysOf(call event.UnseenCall) []input.Key {
	switch call.Reach {
	case "root_package":
		return []input.Key{input.RootPackage.Key()}
	case "attribute":
		attribute, path, _ := strings.Cut(call.Name, " ")
		if b.places.isTemporary(path) {
			return nil
		}
		return []input.Key{input.Attribute.Of(attribute + " " + b.places.Name(path))}
	}
	key := cmp.Or(reaches[call.Reach], input.Tree).Key()
	return []input.Key{key, input.Because(key, b.placeOf(call.Caller)+" uses "+call.Name)}
}

// placeOf gives a caller's file and line.
func (b builder) placeOf(caller event.Caller) string {
	if !b.places.inProject(caller.File) && !b.places.inPackage(caller.File) {
		// A compiled view has another path in each slot.
		return "a view or a script outside the project"
	}
	return b.places.Name(caller.File) + ":" + strconv.Itoa(caller.Line)
}

// stepOf gives the key of the config or routes file that a call served, if it served only that.
func (b builder) stepOf(caller event.Caller) input.Key {
	if caller.Step == "" {
		return input.Key{}
	}
	return input.File.Of(b.places.Name(caller.Step))
}
