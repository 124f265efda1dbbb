package wire

import (
	"encoding/binary"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A Lifeline tells a VM process how long it may go on. The process keeps the
// deadline itself, so it ends in time even if its worker is frozen.
type Lifeline struct{ process, worker *os.File }

// NewLifeline returns a lifeline that must be extended before it is sent.
func NewLifeline() (*Lifeline, error) {
	process, worker, err := os.Pipe()
	return &Lifeline{process, worker}, err
}

// Extend moves the deadline. If the process does not hear of it, it only ends sooner.
func (l *Lifeline) Extend(until time.Time) {
	_ = binary.Write(l.worker, binary.BigEndian, sharedClock()+time.Until(until))
}

// Close leaves the process with its last deadline.
func (l *Lifeline) Close() {
	l.process.Close()
	l.worker.Close()
}

// SendLifeline gives the other end what it passes to Watch.
func (c Conn) SendLifeline(l *Lifeline) error { return c.SendFiles([]*os.File{l.process}) }

// Watch follows a lifeline until it is closed, and has lapse called if a deadline passes.
func Watch(lifeline io.Reader, lapse func()) {
	var deadline time.Duration
	timer := time.AfterFunc(time.Hour, lapse)
	for binary.Read(lifeline, binary.BigEndian, &deadline) == nil {
		timer.Reset(deadline - sharedClock())
	}
}

// sharedClock is the same in all processes, which Go's own monotonic readings are not.
func sharedClock() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // it fails only for an unknown clock
	return time.Duration(now.Nano())
}
