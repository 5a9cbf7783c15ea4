package replay

import (
	"fmt"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/playback"
)

// MaxSpeed is the most that [Playback.SetSpeed] takes.
const MaxSpeed = 64

// Playback plays a [File] in a client. It belongs to one goroutine, as the client does.
type Playback struct {
	// Client is for the game's own code to read and draw. It predicts nothing, and its commands go nowhere.
	// Call the playback's Update or Advance in place of the client's.
	Client *sightline.Client

	file      *File
	projector *playback.Projector
	view      playback.View
	speed     float64
	unspent   float64 // the share of a tick that Update has not yet used
}

// Play makes a client, which the first Update or Advance brings to the first tick. The schema may be of a later build:
// types that the file lacks are absent and fields are zero, and those that the schema lacks are passed over.
func (f *File) Play(world *sightline.World, schema *sightline.Schema, view View, options ...sightline.ClientOption) (*Playback, error) {
	p := &Playback{file: f, projector: playback.NewProjector(f.file, f.outline), speed: 1}
	if err := p.show(view, f.First()); err != nil {
		return nil, err
	}
	client, err := sightline.NewClient(world, schema, p.projector, options...)
	if err != nil {
		return nil, err
	}
	p.Client = client
	return p, nil
}

func (p *Playback) show(view View, tick uint64) error {
	shown, _, err := p.file.resolve(view)
	if err != nil {
		return err
	}
	if err := p.projector.Seek(shown, tick); err != nil {
		return fmt.Errorf("replay: the file is damaged: %w", err)
	}
	p.view = shown
	return nil
}

// Seek goes to one of the server's ticks, or to the nearer end of the file. The next Update or Advance shows it, even
// in a pause. The client then starts from nothing, as in a new session: all entities go, and OnConnect is called.
func (p *Playback) Seek(tick uint64) error { return p.show(As(p.view.Player), tick) }

// SetView is a Seek to the same tick through other eyes.
func (p *Playback) SetView(view View) error { return p.show(view, p.Tick()) }

// Tick is the newest that the client has, or the one that was sought.
func (p *Playback) Tick() uint64 { return p.projector.Tick() }

// AtEnd reports that the last tick has been shown. The world then stays as it is, and Seek still works.
func (p *Playback) AtEnd() bool { return p.Tick() == p.file.Last() && !p.projector.Sought() }

// Speed is 1 at first.
func (p *Playback) Speed() float64 { return p.speed }

// SetSpeed takes a factor up to [MaxSpeed]. 0 is a pause.
func (p *Playback) SetSpeed(speed float64) error {
	if !(speed >= 0 && speed <= MaxSpeed) {
		return fmt.Errorf("replay: the speed is %v, but must be from 0 to %d", speed, MaxSpeed)
	}
	p.speed = speed
	return nil
}

// Update is [sightline.Client.Update] at the playback's speed.
func (p *Playback) Update() (err error) {
	if p.projector.Sought() {
		return p.Client.Update()
	}
	for p.unspent += p.speed; p.unspent >= 1; p.unspent-- {
		if err == nil {
			err = p.Client.Update()
		}
	}
	return err
}

// Advance is [sightline.Client.Advance] at the playback's speed.
func (p *Playback) Advance(elapsed time.Duration) (err error) {
	// A client makes up for no more than this in one call.
	const longest = 250 * time.Millisecond
	if p.projector.Sought() {
		return p.Client.Update()
	}
	for left := time.Duration(p.speed * float64(min(elapsed, longest))); left > 0 && err == nil; left -= longest {
		err = p.Client.Advance(min(left, longest))
	}
	return err
}
