package inspect_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/inspect"
)

func ExampleHandler() {
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema())
	if err != nil {
		log.Fatal(err)
	}
	names := map[sightline.PlayerID]string{server.AddPlayer(): "north"}

	debug := http.NewServeMux()
	debug.Handle("/debug/sightline/", inspect.Handler(server,
		inspect.PlayerNames(func(player sightline.PlayerID) string { return names[player] })))

	site := httptest.NewServer(debug) // a game calls http.ListenAndServe("localhost:6060", debug)
	defer site.Close()
	response, err := site.Client().Get(site.URL + "/debug/sightline/")
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status, response.Header.Get("Content-Type"))
	// Output: 200 OK text/html; charset=utf-8
}

func ExampleAllowHosts() {
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema())
	if err != nil {
		log.Fatal(err)
	}
	inspector := inspect.Handler(server, inspect.AllowHosts("admin.example.com")) // put the game's own login in front

	for _, host := range []string{"admin.example.com", "play.example.com"} {
		response := httptest.NewRecorder()
		inspector.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "https://"+host, nil))
		fmt.Println(host, response.Code)
	}
	// Output:
	// admin.example.com 200
	// play.example.com 403
}

func ExampleIsLocal() {
	request := httptest.NewRequest(http.MethodGet, "http://localhost:6060/", nil)
	request.RemoteAddr = "127.0.0.1:50000" // a browser on this machine, or a proxy there that adds no header
	fmt.Println(inspect.IsLocal(request))
	request.Header.Set("X-Forwarded-For", "192.0.2.1")
	fmt.Println(inspect.IsLocal(request))
	// Output:
	// true
	// false
}
