package queue

import "github.com/skilleffect/skilleffect/internal/history"

// History returns the record of jobs that is kept beside the queue.
func (q *Queue) History() *history.Log { return &history.Log{Conn: q.conn, Store: q.store} }
