package sightline

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/save"
	"github.com/sightline/sightline/internal/save/file"
)

// The causes of an error from a save or a load, for [errors.Is].
var (
	// ErrCorruptSave is for bytes that are cut short, changed, or no save at all.
	ErrCorruptSave = file.ErrCorrupt
	// ErrSaveTooNew is for a save from a later release of Sightline, or with a later version of one of the game's types.
	ErrSaveTooNew = stored.ErrTooNew
	// ErrDataLoss is for data that the schema has no place for. The error names it.
	ErrDataLoss = stored.ErrDropped
)

// AbsentPlayer is the [Owner], in a [Persistent] world, of what belongs to a player who is not in the game.
const AbsentPlayer = ecs.AbsentPlayer

// Persistent makes a world that can be saved, and that outlasts its players' sessions. When a player with an identity
// leaves, the world remembers what they own, their pawn, and their hides and lists. The next player with that identity
// gets all of it back before [Server.OnJoin].
func Persistent() ServerOption {
	return serverOption(func(c *serverConfig) { c.persist = composePersistent })
}

func (c *serverConfig) composeDriver(e *engine.Engine) (engine.Driver, *save.Keeper, error) {
	if c.persist != nil {
		return c.persist(e, c.compose)
	}
	driver, err := c.compose(e)
	return driver, nil, err
}

// composePersistent is reached only through the option, so that other games do not link the saves.
func composePersistent(e *engine.Engine, compose engine.Composer) (engine.Driver, *save.Keeper, error) {
	save.AddTypes(e.Snap.Schema)
	driver, err := compose(e)
	if err != nil {
		return driver, nil, err
	}
	keeper, err := save.NewKeeper(e, &driver)
	if err != nil {
		return driver, nil, fmt.Errorf("sightline: schema: %w", err)
	}
	e.Identified = append(e.Identified, keeper.Join)
	driver.Callbacks.Left = append(driver.Callbacks.Left, keeper.Leave)
	return driver, keeper, nil
}

var errNotPersistent = errors.New("sightline: saves need a server that was given the option Persistent")

// keeper is nil on a client, and unless the world is Persistent.
func (s *Sim) keeper() *save.Keeper {
	if server, is := s.side.(*serverSide); is {
		return server.saves
	}
	return nil
}

// Save is a copy of a world or of some objects. It shares nothing with the server, so any goroutine may use it.
type Save struct {
	number uint64
	encode func() ([]byte, error)
}

// savesTaken is for the whole process, since a server that restarts in it may write the same file.
var savesTaken atomic.Uint64

func newSave(snapshot *save.Snapshot, err error) (*Save, error) {
	if err != nil {
		return nil, fmt.Errorf("sightline: saving: %w", err)
	}
	return &Save{savesTaken.Add(1), sync.OnceValues(snapshot.Encode)}, nil
}

// Bytes encodes the save, which is the slower part: for a large world, call it on another goroutine.
func (s *Save) Bytes() ([]byte, error) {
	data, err := s.encode()
	if err != nil {
		return nil, fmt.Errorf("sightline: saving: %w", err)
	}
	return data, nil
}

// WriteFile replaces a file with the save atomically, and returns once it is on the disk. If it fails or the process is
// killed, the file holds either the whole old save or the whole new one. If calls for one path overlap, the file keeps the
// save that was taken last.
func (s *Save) WriteFile(path string) error {
	if err := file.Write(path, s.number, s.encode); err != nil {
		return fmt.Errorf("sightline: writing the save %s: %w", path, err)
	}
	return nil
}

// SaveWorld copies the world and its walls. Call it, like SaveObjects and Load, on the goroutine that ticks and outside
// any query. It fails if the world holds a type that is neither registered nor given to [Persist] or [Transient].
func (s *Sim) SaveWorld() (*Save, error) {
	if s.keeper() == nil {
		return nil, errNotPersistent
	}
	return newSave(s.keeper().World())
}

// SaveObjects copies the object of each entity, with its pieces and all that is attached beneath it. A reference to
// anything else loads as the zero entity.
func (s *Sim) SaveObjects(entities ...Entity) (*Save, error) {
	if s.keeper() == nil {
		return nil, errNotPersistent
	}
	return newSave(s.keeper().Objects(entities))
}

// Load adds what a save holds to the world. It returns the entities that [Sim.SaveObjects] was given, in that order, or
// all those of a whole world. If it fails, the world is as it was.
func (s *Sim) Load(data []byte) ([]Entity, error) {
	if s.keeper() == nil {
		return nil, errNotPersistent
	}
	entities, err := s.keeper().Load(data)
	if err != nil {
		return nil, fmt.Errorf("sightline: loading: %w", err)
	}
	return entities, nil
}

// OwnerIdentity returns the identity of e's owner, or "". In a [Persistent] world that player need not be in the game.
func (s *Sim) OwnerIdentity(e Entity) string {
	if s.keeper() == nil {
		return s.Identity(s.Owner(e))
	}
	return s.keeper().OwnerIdentity(e)
}

// Forget drops what a [Persistent] world remembers for an identity that is not in the game, such as a deleted account.
func (s *Sim) Forget(identity string) {
	if s.keeper() != nil {
		s.keeper().Forget(identity)
	}
}
