package file

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	partialSuffix = ".partial-"
	// abandonedAfter is longer than any write takes, so that no other writer's file is removed.
	abandonedAfter = time.Hour
)

// replace takes one step, and returns once that is on the disk. Until then the path has its old contents.
func replace(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder, prefix := filepath.Dir(path), filepath.Base(path)+partialSuffix
	removeAbandoned(folder, prefix)
	partial, err := os.CreateTemp(folder, prefix+"*")
	if err != nil {
		return err
	}
	err = errors.Join(fill(partial, path, data), partial.Close())
	if err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return syncFolder(folder)
}

// fill keeps the permissions of the file that is being replaced. A new one is its owner's alone, since it holds secrets.
func fill(partial *os.File, path string, data []byte) error {
	if old, err := os.Stat(path); err == nil {
		_ = partial.Chmod(old.Mode().Perm()) // some file systems have none
	}
	if _, err := partial.Write(data); err != nil {
		return err
	}
	return partial.Sync()
}

// syncFolder makes a rename survive a power cut. Windows cannot open a folder for that.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

// removeAbandoned clears away what writers that were killed have left. Whatever it cannot remove does no harm.
func removeAbandoned(folder, prefix string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
