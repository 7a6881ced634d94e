package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
)

// subjectProjects belongs to no project. Each coordinator answers it with the name of its own.
const subjectProjects = "probe.projects"

// Projects lists those that have a coordinator on the broker now.
func (q *Queue) Projects(ctx context.Context) (projects []string, err error) {
	inbox := q.conn.NewInbox()
	answers, err := q.conn.SubscribeSync(inbox)
	if err != nil {
		return nil, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err := q.conn.PublishRequest(subjectProjects, inbox, nil); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(ctx, time.Now().Add(heartbeat))
	defer cancel()
	for answer, err := answers.NextMsgWithContext(ctx); err == nil; answer, err = answers.NextMsgWithContext(ctx) {
		if name := string(answer.Data); checkToken("project", name) == nil && !slices.Contains(projects, name) {
			projects = append(projects, name)
		}
	}
	return projects, nil
}

// Advertise lets Projects find this coordinator's project.
func (q *Queue) Advertise() error {
	_, err := q.conn.Subscribe(subjectProjects, func(msg *nats.Msg) { _ = msg.Respond([]byte(q.project)) })
	return err
}
