// Reads lines of JSON, [noProxy, url], and prints "proxy" or "direct" for each, as Go decides it.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"net/url"
	"os"

	"golang.org/x/net/http/httpproxy"
)

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var pair [2]string
		if err := in.Decode(&pair); err != nil {
			log.Fatal(err)
		}
		target, err := url.Parse(pair[1])
		if err != nil {
			log.Fatal(err)
		}
		const proxy = "http://proxy.example.com:3128"
		config := httpproxy.Config{HTTPProxy: proxy, HTTPSProxy: proxy, NoProxy: pair[0]}
		if via, _ := config.ProxyFunc()(target); via == nil {
			fmt.Fprintln(out, "direct")
		} else {
			fmt.Fprintln(out, "proxy")
		}
	}
}
