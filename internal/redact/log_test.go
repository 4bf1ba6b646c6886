package redact

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLogLineHidesSecrets(t *testing.T) {
	const secret = "hunter2"
	for _, line := range []string{
		"cannot connect to postgres://app:hunter2@db:5432/shop",
		"dial app:hunter2@tcp(db:3306)/shop failed",
		"GET https://api/v1?access_token=hunter2 failed",
		"host=db password=hunter2 sslmode=disable",
		"Server=db;User Id=sa;Pwd=a;hunter2;",
		"DB_PASS = 'my hunter2'",
		`{"spring.datasource.password":"a \" hunter2"}`,
		`msg="config {\"apiKey\": \"a hunter2\"}"`,
		`{:secret_key_base=>"hunter2"}`,
		"{User:app Password:hunter2}",
		`ENV["AWS_SECRET_ACCESS_KEY"] = hunter2`,
		"X-Api-Key: hunter2",
		"map[Authorization:[Digest hunter2]]",
		"Authorization: Custom hunter2",
		"Cookie: a=b; id=hunter2",
		"sent Bearer hunter2",
		"run --db-password hunter2 --verbose",
		`["--token", "hunter2"]`,
		"<password>hunter2</password>",
		`{"name":"DB_PASSWORD","value":"hunter2"}`,
		`wrong password "hunter2" for app`,
		"invalid token hunter2",
		"CREATE USER app IDENTIFIED BY 'hunter2'",
		"+ curl -u app:hunter2 api",
		"+ mysql -h db -phunter2 shop",
		"+ redis-cli -h cache -a hunter2 ping",
		`password="cut in the middle hunter2`,
		"-----BEGIN RSA PRIVATE KEY----- hunter2",
		"expired: eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.hunter2",
		"refused ghp_aaaaaaaaaaaahunter2",
	} {
		got := LogLine(line)
		if strings.Contains(got, secret) || !strings.Contains(got, redacted) {
			t.Errorf("LogLine(%q) = %q", line, got)
		}
		if again := LogLine(got); again != got {
			t.Errorf("a second pass made %q of %q", again, got)
		}
	}
}

func TestLogLineKeepsWhatExplains(t *testing.T) {
	for _, line := range []string{
		`FATAL: password authentication failed for user "app"`,
		"Access denied for user 'app'@'10.244.1.7' (using password: YES)",
		"dial tcp: lookup postgres.orders.svc.cluster.local on 10.96.0.10:53: no such host",
		"org.springframework.beans.factory.UnsatisfiedDependencyException: Error creating bean with name 'oAuth2AuthorizedClientService'",
		"open /var/run/secrets/kubernetes.io/serviceaccount/token: permission denied",
		"KeyError: 'DATABASE_URL'",
		`secret "db-creds" not found`,
		"pod checkout-6d5f7b9c4-x2k8p at 2026-12-26T11:25:22.123456Z",
		"API_TOKEN: not set",
		"javax.net.ssl.SSLHandshakeException: ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED",
		"at com/example/shop/OrderServiceApplication in /usr/lib/x86_64-linux-gnu/libssl.so.3",
	} {
		if got := LogLine(line); got != line {
			t.Errorf("LogLine(%q) = %q", line, got)
		}
	}
}

func TestLogLineHidesRandomStrings(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	missed, tried := 0, 0
	for range 200 {
		raw := make([]byte, 24)
		_, _ = source.Read(raw)
		for _, word := range []string{hex.EncodeToString(raw), base64.StdEncoding.EncodeToString(raw), base64.RawURLEncoding.EncodeToString(raw)} {
			if tried++; LogLine("refused "+word+" twice") != "refused [redacted] twice" {
				missed++
			}
		}
	}
	if missed*100 > 3*tried {
		t.Errorf("%d of %d random strings were not hidden whole", missed, tried)
	}
}
