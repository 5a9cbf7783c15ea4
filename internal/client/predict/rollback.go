package predict

// reconcile compares the last frame with what was predicted for its tick, and if they differ, simulates again from it.
func (p *Predictor) reconcile() error {
	defer p.Drawer.Settle()
	p.tracker.forgetDead()
	frame, wrong := p.mirror.Tick(), false
	for _, d := range p.despawns.list {
		if id := p.mirror.Entities.Local(d.entity); id != 0 {
			wrong = wrong || p.mirror.State.IsLeaving(id) != (d.tick <= frame)
		}
	}
	for _, t := range p.tracker.tracked {
		switch id, state := p.mirror.Entities.Local(t.entity), t.at(frame); {
		case id == 0:
		case p.mirror.State.IsLeaving(id):
			wrong = wrong || state != nil && p.mirror.State.IsDestroyed(id) && !p.despawns.has(t.entity)
		case state == nil:
			p.tracker.behind = true
		default:
			wrong = !p.history.agrees(t, id, state) || wrong
		}
	}
	if wrong {
		p.Rollbacks++
	} else if !p.tracker.behind {
		return nil
	}
	return p.resimulate(frame)
}

func (p *Predictor) resimulate(frame uint64) (err error) {
	for _, t := range p.tracker.tracked {
		p.Drawer.Changing(t.entity)
	}
	p.despawns.revive(func(d despawn) bool {
		if id := p.mirror.Entities.Local(d.entity); id != 0 {
			return !p.mirror.State.IsLeaving(id)
		}
		return d.tick > frame
	})
	for _, t := range p.tracker.tracked {
		p.rewind(t, frame)
	}
	p.tracker.behind, p.Resimulating = false, true
	for tick := frame + 1; tick <= p.clock.tick && err == nil && len(p.tracker.tracked) > 0; tick++ {
		err = p.step(tick)
	}
	p.guard.undo()
	p.Resimulating, p.Tick = false, max(p.clock.tick, frame)
	for _, t := range p.tracker.tracked { // a pending entity stays, even if its spawn was not predicted this time
		if t.unborn && p.scene.Alive(t.entity) && !p.scene.World.IsLocked() {
			p.scene.Tag(t.entity, p.scene.IDs.Predicted, !p.despawns.has(t.entity))
		}
		t.unborn = false
	}
	return err
}

func (p *Predictor) rewind(t *tracked, frame uint64) {
	id, state := p.mirror.Entities.Local(t.entity), t.at(frame)
	switch {
	case id != 0:
		p.mirror.Writer.Restore(id)
		if state != nil {
			p.history.unround(t.entity, id, state)
		}
		p.history.record(t, frame)
	case t.bornAt <= frame && state != nil:
		p.history.restore(t.entity, state)
	default:
		t.unborn = true
	}
	p.scene.Tag(t.entity, p.scene.IDs.Predicted, !t.unborn && !p.mirror.State.IsLeaving(id) && !p.despawns.has(t.entity))
}
