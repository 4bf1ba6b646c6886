package main

import (
	"net"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// serveDNS answers at the kubelets' clusterDNS address, and forwards nothing.
func serveDNS(hosts string) error {
	conn, err := net.ListenPacket("udp", "198.19.0.10:53")
	if err != nil {
		return err
	}
	buffer := make([]byte, 1500)
	for {
		n, peer, err := conn.ReadFrom(buffer)
		if err != nil {
			return err
		}
		var query dnsmessage.Message
		if query.Unpack(buffer[:n]) != nil || len(query.Questions) != 1 {
			continue
		}
		if reply, err := answer(query, hosts).Pack(); err == nil {
			_, _ = conn.WriteTo(reply, peer) // the client asks again
		}
	}
}

func answer(query dnsmessage.Message, hosts string) *dnsmessage.Message {
	question := query.Questions[0]
	reply := &dnsmessage.Message{
		Header:    dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: query.Questions,
	}
	address, found := lookUp(question.Name.String(), hosts)
	switch {
	case !found:
		reply.RCode = dnsmessage.RCodeNameError
	case question.Type == dnsmessage.TypeA:
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
			Body:   &dnsmessage.AResource{A: address.As4()},
		}}
	}
	return reply
}

func lookUp(name, hosts string) (netip.Addr, bool) {
	text, _ := os.ReadFile(hosts) // without the file, no name exists
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[1]+"." == name {
			address, err := netip.ParseAddr(fields[0])
			return address, err == nil && address.Is4()
		}
	}
	return netip.Addr{}, false
}
