//go:build unix

package transport_test

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

// BenchmarkTick runs many connections at 30 Hz, with a frame down and a small packet up in each tick. The CPU time,
// memory and goroutines are those of both ends together.
func BenchmarkTick(b *testing.B) {
	for _, tr := range loopback.All {
		for _, load := range []struct{ connections, packets int }{{500, 1}, {500, 4}, {1000, 1}, {1000, 4}} {
			b.Run(fmt.Sprintf("%s/conns=%d/packets=%d", tr.Name, load.connections, load.packets), func(b *testing.B) {
				benchmarkTick(b, tr, load.connections, load.packets)
			})
		}
	}
}

func benchmarkTick(b *testing.B, tr loopback.Transport, connections, packets int) {
	const rate = 30
	loopback.ForbidLeaks(b) // it also keeps one run's closing out of the next one's numbers
	memoryBefore, goroutinesBefore := liveBytes(), runtime.NumGoroutine()
	inbox := loopback.NewInbox()
	dial := tr.Listen(b, inbox.Accept)
	var servers, clients []transport.Conn
	for range connections {
		clients = append(clients, loopback.Dial(b, dial))
		servers = append(servers, inbox.Next(b))
	}
	down, up := make([]byte, 1000), make([]byte, 30)
	ticker := time.NewTicker(time.Second / rate)
	defer ticker.Stop()
	cpuBefore, arrived := cpuTime(b), 0
	for b.Loop() {
		<-ticker.C
		exchange(b, servers, down, packets)
		arrived += exchange(b, clients, up, 1)
	}
	b.ReportMetric((cpuTime(b)-cpuBefore).Seconds()*1000/float64(b.N), "cpu-ms/tick")
	time.Sleep(time.Second / 4)
	arrived += exchange(b, clients, nil, 0)
	b.ReportMetric(100*float64(arrived)/float64(b.N*connections*packets), "%arrived")
	b.ReportMetric((liveBytes()-memoryBefore)/1024/float64(connections), "KiB/conn")
	b.ReportMetric(float64(runtime.NumGoroutine()-goroutinesBefore)/float64(connections), "goroutines/conn")
}

func exchange(b *testing.B, conns []transport.Conn, packet []byte, copies int) (received int) {
	for _, conn := range conns {
		for got, _ := conn.Receive(); got != nil; got, _ = conn.Receive() {
			received++
		}
		for range copies {
			if err := conn.Send(packet); err != nil {
				b.Fatal(err)
			}
		}
	}
	return received
}

func liveBytes() float64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
