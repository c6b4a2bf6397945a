package main

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/privatepg"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/migrations"
)

// storageFlags say where Allot's data is.
type storageFlags struct {
	DatabaseURL string `name:"database-url" placeholder:"URL" help:"PostgreSQL to use. Without one, Allot runs a private PostgreSQL in the data directory."`
	DataDir     string `default:"${data_dir}" type:"path" placeholder:"DIR" help:"Where the private PostgreSQL and the secret key are kept. Default: ${default}"`
	SecretKey   string `placeholder:"KEY" help:"Encrypts cluster credentials and cookies; at least 32 characters. Without one, Allot makes and keeps secret.key in the data directory."`
}

// storage is an open, migrated database with its key.
type storage struct {
	store *db.Store
	key   secret.Key
}

func (f storageFlags) postgresDir() string { return filepath.Join(f.DataDir, "postgres") }

func (f storageFlags) keyFile() string { return filepath.Join(f.DataDir, "secret.key") }

func (f storageFlags) key() (secret.Key, error) {
	if f.SecretKey != "" {
		return secret.Parse(f.SecretKey)
	}
	return secret.Load(f.keyFile())
}

// with runs use on the storage, and stops a private PostgreSQL afterwards.
func (f storageFlags) with(ctx context.Context, log *slog.Logger, use func(storage) error) error {
	key, err := f.key()
	if err != nil {
		return err
	}
	url := f.DatabaseURL
	if url == "" {
		private, err := privatepg.Start(ctx, f.postgresDir())
		if err != nil {
			return fmt.Errorf("start the private PostgreSQL: %w", err)
		}
		defer func() {
			if err := private.Close(); err != nil {
				log.Error("the private PostgreSQL did not stop cleanly", "error", err)
			}
		}()
		private.KeepRunning(log)
		url = private.URL()
	}
	if err := migrations.Up(url); err != nil {
		return fmt.Errorf("prepare the database: %w", err)
	}
	config := db.Config{URL: url, Key: key, Schedulers: schedulers.All()}
	if key.IsStandIn() {
		if config.Key, err = f.keyForMissing(ctx, log, config); err != nil {
			return err
		}
	}
	store, err := db.Open(ctx, config)
	if err != nil {
		return err
	}
	defer store.Close()
	return use(storage{store: store, key: config.Key})
}

// keyForMissing makes the key file, unless the database has secrets that need the old one. Then the stand-in stays.
func (f storageFlags) keyForMissing(ctx context.Context, log *slog.Logger, config db.Config) (secret.Key, error) {
	store, err := db.Open(ctx, config)
	if err != nil {
		return secret.Key{}, err
	}
	defer store.Close()
	switch health, err := store.Health(ctx); {
	case err != nil:
		return secret.Key{}, err
	case len(health.LockedClusters)+len(health.LockedWebhooks)+len(health.LockedPrometheus) > 0:
		log.Error("the secret key is missing, and the database has secrets that only it opens", "file", f.keyFile())
		return config.Key, nil
	}
	log.Info("making a new secret key", "file", f.keyFile())
	return secret.Create(f.keyFile())
}

// besideServer is like with, but shares the private PostgreSQL of a running `allot serve`.
func (f storageFlags) besideServer(ctx context.Context, log *slog.Logger, use func(storage) error) error {
	if f.DatabaseURL == "" {
		f.DatabaseURL, _ = privatepg.Attach(f.postgresDir())
	}
	return f.with(ctx, log, use)
}
