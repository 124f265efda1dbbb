package fleet

import "context"

// agree refuses to join a fleet that has another store or Redis, and ends this process if that shows later.
func (p *process) agree(ctx context.Context) error {
	onStore, err := p.queue.AgreeOnStore(ctx)
	if err != nil || p.NATS == "" { // an embedded queue has no peers
		return err
	}
	onRedis, err := p.queue.Agree(ctx, "redis", p.ledger.Epoch)
	if err != nil {
		return err
	}
	p.launch(onStore.Watch)
	p.launch(onRedis.Watch)
	return nil
}
