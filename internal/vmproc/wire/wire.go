// Package wire is the conversation between a worker and its VM process. The
// worker sends one Job. The process, which can open nothing itself, asks for
// each file that it needs, reports progress, and ends with a result.
package wire

import (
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

// The kinds of message. The worker answers the first three with a file, and adds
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
	// Path names an input or an output. Standard output has none.
	Path     string        `json:"path,omitempty"`
	Progress *job.Progress `json:"progress,omitempty"`
	// IRDigest is the digest of the IR as the process received it.
	IRDigest string      `json:"ir_digest,omitempty"`
	Result   *job.Result `json:"result,omitempty"`
}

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

// SendFiles gives the other end copies of one or two descriptors.
func (c Conn) SendFiles(files ...*os.File) error {
	fds := make([]int, len(files))
	for i, file := range files {
		fds[i] = int(file.Fd())
	}
	for {
		err := unix.Sendmsg(int(c.Fd()), []byte{0}, unix.UnixRights(fds...), nil, 0)
		if !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("sendmsg", err)
		}
	}
}

// ReceiveFiles takes the descriptors that SendFiles gave. The second may be nil.
func (c Conn) ReceiveFiles(name string) (first, second *os.File, err error) {
	control := make([]byte, unix.CmsgSpace(2*4))
	_, n, flags, _, err := unix.Recvmsg(int(c.Fd()), make([]byte, 1), control, 0)
	if errors.Is(err, unix.EINTR) {
		return c.ReceiveFiles(name)
	}
	if err != nil {
		return nil, nil, os.NewSyscallError("recvmsg", err)
	}
	// An input that lost its supply on the way would be read with its holes.
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 && flags&unix.MSG_CTRUNC == 0 {
		switch fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) {
		case 1:
			return os.NewFile(uintptr(fds[0]), name), nil, nil
		case 2:
			return os.NewFile(uintptr(fds[0]), name), os.NewFile(uintptr(fds[1]), name), nil
		}
	}
	return nil, nil, fmt.Errorf("no descriptor came for %q; too many files may be open", name)
}
