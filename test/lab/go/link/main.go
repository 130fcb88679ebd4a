// Joins two new tap devices by a long, lossy wire, since not every kernel has netem.
// Usage: link TAP TAP ONE-WAY-DELAY LOSS
package main

import (
	"fmt"
	"log"
	"math/rand"
	"os"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func openTap(name string) int {
	tap := must(syscall.Open("/dev/net/tun", syscall.O_RDWR, 0))
	request := struct {
		name  [16]byte
		flags uint16
		_     [22]byte
	}{flags: syscall.IFF_TAP | syscall.IFF_NO_PI}
	copy(request.name[:], name)
	if _, _, err := syscall.Syscall(syscall.SYS_IOCTL, uintptr(tap), syscall.TUNSETIFF, uintptr(unsafe.Pointer(&request))); err != 0 {
		log.Fatal(err)
	}
	return tap
}

// On a real long path the nearest router answers ARP and neighbour discovery, so they are spared.
func findsNeighbour(frame []byte) bool {
	kind := string(frame[12:14])
	return kind == "\x08\x06" || kind == "\x86\xdd" && len(frame) > 54 && frame[20] == 58 && frame[54] >= 133
}

func carry(from, to int, delay time.Duration, loss float64) {
	type parcel struct {
		frame []byte
		due   time.Time
	}
	wire := make(chan parcel, 1<<14)
	go func() {
		for each := range wire {
			time.Sleep(time.Until(each.due))
			syscall.Write(to, each.frame)
		}
	}()
	buffer := make([]byte, 1<<16)
	for {
		frame := buffer[:must(syscall.Read(from, buffer))]
		if findsNeighbour(frame) {
			syscall.Write(to, frame)
		} else if rand.Float64() >= loss {
			wire <- parcel{append([]byte(nil), frame...), time.Now().Add(delay)}
		}
	}
}

func main() {
	rand.Seed(time.Now().UnixNano())
	near, far := openTap(os.Args[1]), openTap(os.Args[2])
	delay, loss := must(time.ParseDuration(os.Args[3])), must(strconv.ParseFloat(os.Args[4], 64))
	fmt.Println("ready")
	go carry(near, far, delay, loss)
	carry(far, near, delay, loss)
}
