// SPDX-License-Identifier: GPL-2.0-only

// Work that waits, beside goroutines that only compute, as in tasks/busy.c.
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	sleepers      = 8
	settlePerTask = 20 * time.Millisecond
	quietTime     = 50 * time.Millisecond
)

var busyCases = map[string]func(n int){
	"timers": timersBesideBusy,
	"dial":   dialBesideBusy,
	"append": appendBesideBusy,
	"echo":   echoBesideBusy,
}

type worker struct {
	rounds atomic.Uint64
	state  uint64
	_      [112]byte
}

type progress struct {
	time   time.Duration
	rounds uint64
}

var (
	workers        []worker
	busyPerP       int
	quiet, started progress
	limit          time.Duration
	deadline       = time.Duration(1<<63 - 1)
	done           atomic.Int64
	epoch          = time.Now()
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func shift(state uint64) uint64 {
	state ^= state << 13
	state ^= state >> 7
	return state ^ state<<17
}

func compute(own *worker) {
	for state := own.state | 1; ; own.rounds.Add(1) {
		for i := 0; i < 16; i++ {
			state = shift(shift(shift(shift(shift(shift(shift(shift(state))))))))
		}
		own.state = state
	}
}

func progressSince(since progress) progress {
	made := progress{time.Since(epoch) - since.time, -since.rounds}
	for i := range workers {
		made.rounds += workers[i].rounds.Load()
	}
	return made
}

func startMeasuring() {
	done.Store(0)
	started = progressSince(progress{})
	deadline = started.time + limit
}

func startBusyTasks() {
	if busyPerP == 0 {
		return
	}
	workers = make([]worker, busyPerP*runtime.GOMAXPROCS(0))
	for i := range workers {
		go compute(&workers[i])
	}
	time.Sleep(time.Duration(busyPerP) * settlePerTask)
	startMeasuring()
	time.Sleep(quietTime)
	quiet = progressSince(started)
}

func stopMeasuring() string {
	made := progressSince(started)
	reading := fmt.Sprintf("ns=%d done=%d", made.time, done.Load())
	if busyPerP > 0 {
		alone := float64(quiet.rounds) * float64(made.time) / float64(quiet.time)
		reading += fmt.Sprintf(" lost=%d", int(1e6*(1-float64(made.rounds)/alone)))
	}
	return reading
}

func nextOperation(n int) int {
	if time.Since(epoch) > deadline {
		return -1
	}
	if number := int(done.Add(1)) - 1; number < n {
		return number
	}
	done.Add(-1)
	return -1
}

func repeat(operation func(), n int) (sum int) {
	done.Store(0)
	for i := nextOperation(n); i >= 0; i = nextOperation(n) {
		operation()
		sum += i
	}
	return sum
}

func timeOperation(operation func(), n int) {
	few := n / 10
	repeat(operation, few)
	before := time.Now()
	repeat(operation, few)
	idle := int(time.Since(before)) / few

	startBusyTasks()
	startMeasuring()
	sum := repeat(operation, n)
	fmt.Printf("%s idle=%d checksum=%d\n", stopMeasuring(), idle, sum)
}

func runSleepers(late []time.Duration) int {
	expect(sleepers)
	for i := 0; i < sleepers; i++ {
		go func() {
			sum := 0
			for i := nextOperation(len(late)); i >= 0; i = nextOperation(len(late)) {
				if late[i] = sleepLateness(i); late[i] >= 0 {
					sum += i
				}
			}
			finish(sum)
		}()
	}
	return collect()
}

func timersBesideBusy(n int) {
	late := make([]time.Duration, n)
	runSleepers(late[:n/10])
	startBusyTasks()
	startMeasuring()
	sum := runSleepers(late)
	reading := stopMeasuring()
	fmt.Printf("%s figure=%d checksum=%d\n", reading, percentile99(late[:done.Load()]), sum)
}

func dialBesideBusy(n int) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	timeOperation(func() {
		conn := must(net.Dial("tcp", address))
		must(listener.Accept()).Close()
		conn.Close()
	}, n)
}

func appendBesideBusy(n int) {
	file := must(os.OpenFile("log", os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0600))
	timeOperation(func() { must(file.WriteString("one line of a log\n")) }, n)
	os.Remove("log")
}

func echoBesideBusy(n int) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	startBusyTasks()
	fmt.Printf("port=%d\n", listener.Addr().(*net.TCPAddr).Port)
	expect(n)
	for i := 0; i < n; i++ {
		go func(conn net.Conn) {
			echo(conn)
			finish(0)
		}(must(listener.Accept()))
	}
	startMeasuring()
	collect()
	fmt.Println(stopMeasuring())
}
