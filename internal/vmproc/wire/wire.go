// Package wire is the conversation between a worker and its VM process. The
// worker sends one Job. The process, which can open nothing itself, asks for
// each file that it needs, reports progress, and ends with a result.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Job is the worker's first message. The encoded IR is its second.
type Job struct {
	Timeout      time.Duration `json:"timeout"`
	ScratchQuota mem.Bytes     `json:"scratch_quota"`
	// StagingInMemory says that staged output cannot leave memory, so little may be written.
	StagingInMemory bool `json:"staging_in_memory"`
	WantsProgress   bool `json:"wants_progress"`
	// HasLifeline says that a Lifeline follows the IR.
	HasLifeline bool `json:"has_lifeline"`
}

// Kind says what a Message is.
type Kind string

// The kinds of message. The worker answers the first three with a file for each path, and adds
// the line of a Supply to an input that has holes.
const (
	OpenInput     Kind = "input"
	CreateOutput  Kind = "output"
	CreateScratch Kind = "scratch"
	Progress      Kind = "progress"
	Done          Kind = "done"
)

// Message is anything that the process says.
type Message struct {
	Kind Kind `json:"kind"`
	// Paths name inputs, or one output, which is "" for standard output and for scratch.
	Paths    []string      `json:"paths,omitempty"`
	Progress *job.Progress `json:"progress,omitempty"`
	// IRDigest is the digest of the IR as the process received it.
	IRDigest string      `json:"ir_digest,omitempty"`
	Result   *job.Result `json:"result,omitempty"`
}

// Prepare has package json study Message now, which takes longer than a small job's messages do.
func Prepare() { _, _ = json.Marshal(Message{}) }

const maxFrame = 256 << 20

// Conn is either end of the socket.
type Conn struct{ *os.File }

// Send writes v as one frame of JSON.
func (c Conn) Send(v any) error {
	encoded, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return c.SendFrame(encoded)
}

// SendFrame writes data after its length.
func (c Conn) SendFrame(data []byte) error {
	_, err := c.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...))
	return err
}

// Receive reads one frame of JSON into v.
func (c Conn) Receive(v any) error {
	data, err := c.ReceiveFrame()
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

// ReceiveFrame reads what SendFrame wrote.
func (c Conn) ReceiveFrame() ([]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(c, header[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > maxFrame {
		return nil, fmt.Errorf("a message of %d bytes is past the limit of %d", size, maxFrame)
	}
	data := make([]byte, size)
	_, err := io.ReadFull(c, data)
	return data, err
}

// MaxPaths is the most inputs that one message may ask for.
const MaxPaths = 32

// SendFiles gives the other end copies of descriptors, in groups of one or two.
func (c Conn) SendFiles(groups ...[]*os.File) error {
	var sizes []byte
	var fds []int
	for _, group := range groups {
		sizes = append(sizes, byte(len(group)))
		for _, file := range group {
			fds = append(fds, int(file.Fd()))
		}
	}
	for {
		err := unix.Sendmsg(int(c.Fd()), sizes, unix.UnixRights(fds...), nil, 0)
		if !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("sendmsg", err)
		}
	}
}

// Received is a file, and the line of its Supply if it has holes.
type Received struct{ File, Supply *os.File }

// ReceiveFiles takes what SendFiles gave: a group for each name.
func (c Conn) ReceiveFiles(names ...string) ([]Received, error) {
	sizes, control := make([]byte, len(names)), make([]byte, unix.CmsgSpace(2*4*len(names)))
	groups, n, flags, _, err := unix.Recvmsg(int(c.Fd()), sizes, control, 0)
	if errors.Is(err, unix.EINTR) {
		return c.ReceiveFiles(names...)
	}
	if err != nil {
		return nil, os.NewSyscallError("recvmsg", err)
	}
	var fds []int
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0])
	}
	// An input that lost its supply on the way would be read with its holes.
	if groups != len(names) || flags&unix.MSG_CTRUNC != 0 || len(fds) != len(names)+bytes.Count(sizes, []byte{2}) {
		for _, fd := range fds {
			_ = unix.Close(fd)
		}
		return nil, fmt.Errorf("no descriptor came for %q; too many files may be open", names[0])
	}
	received := make([]Received, len(names))
	for i, name := range names {
		received[i].File, fds = os.NewFile(uintptr(fds[0]), name), fds[1:]
		if sizes[i] == 2 {
			received[i].Supply, fds = os.NewFile(uintptr(fds[0]), name), fds[1:]
		}
	}
	return received, nil
}
