// Command app is every Go service of the fault lab's shop, told apart by its environment, and the lab's DNS server.
package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

var cache []byte

func main() {
	hosts := flag.String("dns", "", "serve DNS from this hosts `file`")
	flag.Parse()
	if os.Getenv("LOG_FORMAT") == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	}
	if *hosts != "" {
		must("dns stopped", serveDNS(*hosts))
	}
	slog.Info("starting", "service", os.Getenv("SERVICE"), "version", os.Getenv("VERSION"))
	// An error that the program gets past, as most real logs have.
	if err := reach("tcp://127.0.0.1:4317"); err != nil {
		slog.Warn("trace exporter unavailable, continuing without tracing", "error", err)
	}
	loadPrices()
	must("cannot open the journal", openJournal())
	must("cannot warm up", warmUp())
	must("startup check failed", checkDependencies())
	go watchDependencies()
	must("server stopped", serve(os.Getenv("PROTOCOL"), ":"+cmp.Or(os.Getenv("PORT"), "8080")))
}

func must(what string, err error) {
	if err != nil {
		slog.Error(what, "error", err)
		slog.Info("shutting down")
		os.Exit(1)
	}
}

// loadPrices has the bug of release 2.0.0.
func loadPrices() {
	prices := map[string]map[string]int{"EUR": {}}
	currency := "EUR"
	if os.Getenv("VERSION") == "2.0.0" {
		currency = "CHF"
	}
	prices[currency]["shipping"] = 490
}

func openJournal() error {
	dir := os.Getenv("DATA_DIR")
	if dir == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(dir, "journal"), []byte("opened\n"), 0o600)
}

func warmUp() error {
	megabytes, err := strconv.Atoi(cmp.Or(os.Getenv("CACHE_MB"), "0"))
	if err != nil {
		return fmt.Errorf("CACHE_MB: %w", err)
	}
	shards, err := strconv.Atoi(cmp.Or(os.Getenv("INDEX_SHARDS"), "0"))
	if err != nil {
		return fmt.Errorf("INDEX_SHARDS: %w", err)
	}
	cache = bytes.Repeat([]byte{1}, megabytes<<20)
	for shard := range shards {
		slog.Info("loading index", "shard", shard+1, "of", shards, "cached", len(cache))
		time.Sleep(2 * time.Second)
	}
	return nil
}
