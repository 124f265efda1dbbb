package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// DecodeProposal reads a proposal strictly: a misspelt field would otherwise
// run the job with a default in its place. Its error is a *Decline.
func DecodeProposal(body []byte) (*Proposal, error) {
	if len(body) > MaxProposalBytes {
		return nil, Declinef(Rejected, CodeLimit, "the proposal has %d bytes, and the limit is %d", len(body), MaxProposalBytes)
	}
	proposal, err := decodeProposal(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if decline, ok := errors.AsType[*Decline](err); ok {
		return nil, decline
	} else if err != nil {
		return nil, Declinef(Rejected, CodeMalformed, "the proposal cannot be read: %.300s", err).
			WithHint(`the least proposal is {"version": 1, "source": "print(1)"}`)
	}
	return proposal, nil
}

func decodeProposal(body []byte) (*Proposal, error) {
	if !IsUnicode(body) {
		return nil, errors.New("it is not UTF-8")
	}
	var required struct {
		Version             int             `json:"version"`
		Source              json.RawMessage `json:"source"`
		Args, Inputs, Cells shortList
		Record              struct {
			IR struct {
				Args, Inputs, Outputs, Scans shortList
				Notebook                     struct {
					Cells shortList
					Past  struct {
						Completed shortList
						Changed   shortMap
					}
				}
			}
		}
	}
	if err := json.Unmarshal(body, &required); err != nil {
		return nil, err
	}
	if required.Version != Version {
		return nil, fmt.Errorf("its version is %d, and this server knows %d", required.Version, Version)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	var proposal Proposal
	if err := decoder.Decode(&proposal); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(required.Source, []byte(`"`)) {
		return nil, errors.New("it has no source")
	}
	if proposal.Cap < 0 {
		return nil, errors.New("its cap_bytes is negative")
	}
	if proposal.Timeout < 0 || proposal.QueueTimeout < 0 {
		return nil, errors.New("its timeout_seconds or queue_timeout_seconds is negative")
	}
	return &proposal, nil
}

const maxListLength = 150_000

// A shortList counts a list's items before any is decoded, since two bytes of JSON can become a hundred.
type shortList struct{}

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func (*shortList) UnmarshalJSON(list []byte) error {
	var items []skipped
	if len(list) > maxListLength && json.Unmarshal(list, &items) == nil && len(items) > maxListLength {
		return Declinef(Rejected, CodeLimit, "a list in the proposal has %d items, and the limit is %d", len(items), maxListLength)
	}
	return nil
}

// A shortMap is a shortList for an object. A colon in a key counts as an item too.
type shortMap struct{}

func (*shortMap) UnmarshalJSON(object []byte) error {
	if bytes.Count(object, []byte(":")) > maxListLength {
		return Declinef(Rejected, CodeLimit, "an object in the proposal has more than %d keys", maxListLength)
	}
	return nil
}

// IsUnicode is false of JSON in which a decoder would replace some bytes, and so give another program.
func IsUnicode(body []byte) bool { return utf8.Valid(body) && !hasLoneSurrogate(body) }

// hasLoneSurrogate finds half of a pair among JSON's escapes, as Python writes for a name that is not UTF-8.
func hasLoneSurrogate(body []byte) bool {
	escape := func(at int) rune {
		if at+6 > len(body) || body[at] != '\\' || body[at+1] != 'u' {
			return 0
		}
		code, _ := strconv.ParseUint(string(body[at+2:at+6]), 16, 16)
		return rune(code)
	}
	for i := 0; i < len(body); i++ {
		if body[i] != '\\' {
			continue
		}
		if first := escape(i); utf16.IsSurrogate(first) {
			if i += 6; utf16.DecodeRune(first, escape(i)) == utf8.RuneError {
				return true
			}
		}
		i++
	}
	return false
}
