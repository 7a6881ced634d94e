package main

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// A proxy relays TCP connections to a broker, and counts their bytes.
type proxy struct {
	address string
	in, out counter
}

// counter is a writer that only adds up.
type counter struct{ atomic.Int64 }

func (c *counter) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}

func (p *proxy) counted() traffic { return traffic{in: p.in.Load(), out: p.out.Load()} }

// startProxy relays until ctx ends and the connections have. Its goroutines join the group.
func startProxy(ctx context.Context, broker string, group *sync.WaitGroup) (*proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	p := &proxy{address: listener.Addr().String()}
	group.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := new(net.Dialer).DialContext(ctx, "tcp", broker)
			if err != nil {
				_ = client.Close()
				continue
			}
			group.Go(func() { relay(server, client, &p.in) })
			group.Go(func() { relay(client, server, &p.out) })
		}
	})
	return p, nil
}

func relay(from, to net.Conn, count *counter) {
	_, _ = io.Copy(io.MultiWriter(count, to), from)
	_ = from.Close()
	_ = to.Close()
}
