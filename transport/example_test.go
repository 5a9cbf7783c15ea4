package transport_test

import (
	"fmt"
	"log"

	"github.com/sightline/sightline/transport"
)

func ExampleLink() {
	link := transport.NewLink(1, transport.Faults{Delay: 2})
	server, client := link.ServerEnd(), link.ClientEnd()
	if err := server.Send([]byte("hello")); err != nil {
		log.Fatal(err)
	}
	for step := range 3 {
		packet, _ := client.Receive()
		fmt.Printf("step %d: %q\n", step, packet)
		link.Advance()
	}
	// Output:
	// step 0: ""
	// step 1: ""
	// step 2: "hello"
}

func ExampleLink_Wrap() {
	server, socket := transport.Pipe() // or what a Dialer returned
	link := transport.NewLink(1, transport.Faults{Loss: 1})
	if err := link.Wrap(socket).Send([]byte("hello")); err != nil {
		log.Fatal(err)
	}
	packet, _ := server.Receive()
	fmt.Printf("%q\n", packet)
	// Output: ""
}
