// SPDX-License-Identifier: GPL-2.0-only

// The cases about timers and parked goroutines, as in tasks/waits.c.
package main

import (
	"runtime"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

func scatter(i int, over time.Duration) time.Duration {
	return time.Duration(uint64(i) * 0x9e3779b97f4a7c15 % uint64(over))
}

func sleepLateness(i int) time.Duration {
	duration := time.Millisecond + scatter(i, time.Millisecond)
	due := time.Now().Add(duration)
	time.Sleep(duration)
	return time.Since(due)
}

func percentile99(samples []time.Duration) time.Duration {
	sort.Slice(samples, func(a, b int) bool { return samples[a] < samples[b] })
	return samples[len(samples)*99/100]
}

func sleeper(late []time.Duration, first, stride int) {
	sum := 0
	for i := first; i < len(late); i += stride {
		if late[i] = sleepLateness(i); late[i] >= 0 {
			sum += i
		}
	}
	finish(sum)
}

func lateness(n, width int) int {
	late := make([]time.Duration, n)
	expect(width)
	for i := 0; i < width; i++ {
		go sleeper(late, i, width)
	}
	sum := collect()
	figure = percentile99(late)
	return sum
}

func hogged(n, width int) int {
	var hogs sync.WaitGroup
	var stop atomic.Bool
	for i := 0; i < runtime.GOMAXPROCS(0); i++ {
		hogs.Add(1)
		go func() {
			for !stop.Load() {
			}
			hogs.Done()
		}()
	}
	sum := lateness(n, width)
	stop.Store(true)
	hogs.Wait()
	return sum
}

var (
	never             = make(chan int)
	parked, parkedSum int
)

func waitForever(i int) {
	finish(i)
	<-never
}

func park(n, _ int) int {
	expect(n - parked)
	for ; parked < n; parked++ {
		go waitForever(parked)
	}
	parkedSum += collect()
	return parkedSum
}
