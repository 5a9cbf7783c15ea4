package predict

// reconcile compares the last frame with what was predicted for its tick, and if they differ, simulates again from it.
func (p *Predictor) reconcile() error {
	defer p.Drawer.Settle()
	p.forgetDead()
	frame, wrong := p.mirror.Tick(), false
	for _, d := range p.despawned {
		if id := p.mirror.Local(d.entity); id != 0 {
			wrong = wrong || p.mirror.IsLeaving(id) != (d.tick <= frame)
		}
	}
	for _, t := range p.tracked {
		switch id, state := p.mirror.Local(t.entity), t.at(frame); {
		case id == 0:
		case p.mirror.IsLeaving(id):
			wrong = wrong || state != nil && p.mirror.IsDestroyed(id) && !p.isDespawned(t.entity)
		case state == nil:
			p.behind = true
		default:
			wrong = !p.agrees(t, id, state) || wrong
		}
	}
	if wrong {
		p.Rollbacks++
	} else if !p.behind {
		return nil
	}
	return p.resimulate(frame)
}

func (p *Predictor) resimulate(frame uint64) (err error) {
	for _, t := range p.tracked {
		p.Drawer.Changing(t.entity)
	}
	p.revive(func(d despawn) bool {
		if id := p.mirror.Local(d.entity); id != 0 {
			return !p.mirror.IsLeaving(id)
		}
		return d.tick > frame
	})
	for _, t := range p.tracked {
		p.rewind(t, frame)
	}
	p.behind, p.Resimulating = false, true
	for tick := frame + 1; tick <= p.clock.tick && err == nil && len(p.tracked) > 0; tick++ {
		err = p.step(tick)
	}
	p.recall()
	p.Resimulating, p.Tick = false, max(p.clock.tick, frame)
	for _, t := range p.tracked { // a pending entity stays, even if its spawn was not predicted this time
		if t.unborn && p.scene.Alive(t.entity) && !p.scene.World.IsLocked() {
			p.scene.Tag(t.entity, p.scene.IDs.Predicted, !p.isDespawned(t.entity))
		}
		t.unborn = false
	}
	return err
}

func (p *Predictor) rewind(t *tracked, frame uint64) {
	id, state := p.mirror.Local(t.entity), t.at(frame)
	switch {
	case id != 0:
		p.mirror.Restore(id)
		if state != nil {
			p.unround(t.entity, id, state)
		}
		p.record(t, frame)
	case t.bornAt <= frame && state != nil:
		p.restore(t.entity, state)
	default:
		t.unborn = true
	}
	p.scene.Tag(t.entity, p.scene.IDs.Predicted, !t.unborn && !p.mirror.IsLeaving(id) && !p.isDespawned(t.entity))
}
