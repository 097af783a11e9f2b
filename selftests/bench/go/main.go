// SPDX-License-Identifier: GPL-2.0-only

// The Go peer. "peer CASE N WIDTH" behaves as programs/job.c does.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"time"
)

var cases = map[string]func(n, width int) int{
	"chain":    chain,
	"tree":     tree,
	"yield":    yield,
	"pingpong": pingpong,
	"buffered": buffered,
	"select4":  select4,
	"mutex":    mutex,
	"lateness": lateness,
	"hogged":   hogged,
	"park":     park,
}

func number(text string) int {
	return must(strconv.Atoi(text))
}

// What a case measured, if not its own duration.
var figure time.Duration

func main() {
	if len(os.Args) == 3 && os.Args[1] == "echo" {
		log.Fatal(serveEcho(os.Args[2]))
	}
	if len(os.Args) == 6 && os.Args[1] == "busy" && busyCases[os.Args[2]] != nil {
		busyPerP, limit = number(os.Args[4]), time.Duration(number(os.Args[5]))*time.Millisecond
		busyCases[os.Args[2]](number(os.Args[3]))
		return
	}
	if len(os.Args) != 4 || cases[os.Args[1]] == nil {
		log.Fatal("usage: peer CASE N WIDTH | peer echo ADDRESS | peer busy CASE N BUSY_PER_P LIMIT_MS")
	}
	run, n, width := cases[os.Args[1]], number(os.Args[2]), number(os.Args[3])

	run(n/10, width)
	start := time.Now()
	checksum := run(n, width)
	fmt.Printf("ns=%d checksum=%d figure=%d\n", time.Since(start), checksum, figure)
	io.Copy(io.Discard, os.Stdin)
}
