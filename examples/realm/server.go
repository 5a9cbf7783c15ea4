package main

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"sync"

	"github.com/sightline/sightline"
)

const secondsBetweenSaves = 60

// openServer runs the game on one server, which keeps the world in a file.
func openServer(g game, folder string) (host, error) {
	server, err := sightline.NewServer(sightline.NewWorld(), g.schema, g.options...)
	if err != nil {
		return host{}, err
	}
	file := &saveFile{path: filepath.Join(folder, "world.save")}
	if err := errors.Join(g.setUp(server), file.load(server.Sim)); err != nil {
		return host{}, err
	}
	server.AddSystem(file.autosave)
	return host{server.Accept, func(ctx context.Context) error {
		if err := server.Run(ctx); err != nil {
			return err // the last save is better than a world whose tick failed
		}
		return file.save(server.Sim)
	}}, nil
}

type saveFile struct {
	path string
	// writing keeps an older save from being written after a newer one.
	writing sync.Mutex
}

func (f *saveFile) load(sim *sightline.Sim) error {
	data, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a new world
	} else if err != nil {
		return err
	}
	_, err = sim.Load(data)
	return err
}

func (f *saveFile) save(sim *sightline.Sim) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	save, err := sim.SaveWorld()
	if err != nil {
		return err
	}
	return save.WriteFile(f.path)
}

// autosave holds up the tick only for the copy. It skips its turn while the disk is busy with the last one.
func (f *saveFile) autosave(sim *sightline.Sim) {
	if sim.Now()%uint64(secondsBetweenSaves*sim.TickRate()) != 0 || !f.writing.TryLock() {
		return
	}
	save, err := sim.SaveWorld()
	go func() {
		defer f.writing.Unlock()
		if err == nil {
			err = save.WriteFile(f.path)
		}
		if err != nil {
			log.Print(err)
		}
	}()
}
