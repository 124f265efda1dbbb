package engine

import "bytes"

// merger merges sorted runs with a tree of losers. Of equal keys, the earlier run's come first.
type merger struct {
	readers []*runReader
	heads   []mergeHead
	// losers[i] lost the match at node i, and losers[0] won them all.
	losers  []int
	started bool
}

type mergeHead struct {
	rec record
	// The first 16 bytes of the key decide most matches.
	first, second uint64
}

func newMerger(readers []*runReader) *merger {
	m := &merger{readers: readers, heads: make([]mergeHead, len(readers)), losers: make([]int, len(readers))}
	for i := range readers {
		m.advance(i)
	}
	m.losers[0] = m.play(1)
	return m
}

func (m *merger) advance(i int) {
	head := &m.heads[i]
	if head.rec = m.readers[i].next(); head.rec == nil {
		head.first = 1<<64 - 1 // above any key, which begins with a small mark
		return
	}
	key := head.rec.key()
	head.first, head.second = keyDigits(key, 0), keyDigits(key, 8)
}

// play fills the tree below node and returns the winner there.
func (m *merger) play(node int) int {
	if node >= len(m.readers) {
		return node - len(m.readers)
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if m.beats(loser, winner) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

func (m *merger) beats(i, j int) bool {
	a, b := &m.heads[i], &m.heads[j]
	switch {
	case a.first != b.first:
		return a.first < b.first
	case a.rec == nil:
		return false
	case a.second != b.second:
		return a.second < b.second
	}
	order := bytes.Compare(a.rec.key(), b.rec.key())
	return order < 0 || (order == 0 && i < j)
}

func (m *merger) next() record {
	winner := m.losers[0]
	if m.started {
		m.advance(winner)
		for node := (winner + len(m.readers)) / 2; node > 0; node /= 2 {
			if m.beats(m.losers[node], winner) {
				winner, m.losers[node] = m.losers[node], winner
			}
		}
		m.losers[0] = winner
	}
	m.started = true
	return m.heads[winner].rec
}
