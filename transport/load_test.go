//go:build unix

package transport_test

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/loopback"
	"github.com/sightline/sightline/transport"
)

// BenchmarkTick runs 1,000 connections at 30 Hz, with a frame down and a small packet up in each tick. The CPU time,
// memory and goroutines are those of both ends together.
func BenchmarkTick(b *testing.B) {
	for _, tr := range loopback.All {
		for _, packets := range []int{1, 4} {
			b.Run(fmt.Sprintf("%s/packets=%d", tr.Name, packets), func(b *testing.B) { benchmarkTick(b, tr, packets) })
		}
	}
}

func benchmarkTick(b *testing.B, tr loopback.Transport, packets int) {
	const connections, rate = 1000, 30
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
	b.ReportMetric((liveBytes()-memoryBefore)/1024/connections, "KiB/conn")
	b.ReportMetric(float64(runtime.NumGoroutine()-goroutinesBefore)/connections, "goroutines/conn")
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
