package worker

// KeepReady starts a VM process for the next Run, unless one is waiting already.
func (r *Runner) KeepReady() {
	r.mu.Lock()
	waiting := len(r.spares)
	r.mu.Unlock()
	if waiting == 0 {
		r.Prestart()
	}
}
