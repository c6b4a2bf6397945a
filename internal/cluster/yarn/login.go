package yarn

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	krb5 "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/spnego"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

const maxLoginFile = 1 << 20

var _ cluster.LoginChecker = Dialect{}

// CheckLogin reads the certificates, the keytab and krb5.conf.
func (Dialect) CheckLogin(origin domain.Origin) domain.Problems {
	_, _, problems := readLogin(origin)
	return problems
}

func readLogin(origin domain.Origin) (trust *tls.Config, k *kerberos, problems domain.Problems) {
	login := origin.Login
	if len(login.CA) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if text, err := loginText(login.CA); err != nil || !roots.AppendCertsFromPEM(text) {
			problems.Add("scheduler_ca", "The CA certificate must be in PEM, which starts with `-----BEGIN CERTIFICATE-----`, and at most 1 MiB.")
		}
		trust = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}
	}
	switch hasKeytab, hasConfig := len(login.Keytab) > 0, len(login.KerberosConfig) > 0; {
	case hasKeytab && hasConfig:
		k = &kerberos{}
		problems.Merge(k.read(origin.Settings.User, login))
	case hasKeytab:
		problems.Add("krb5_conf", "A keytab needs the krb5.conf that names its realm's KDC.")
	case hasConfig:
		problems.Add("keytab", "A krb5.conf needs the principal's keytab.")
	}
	return trust, k, problems
}

func loginText(content []byte) ([]byte, error) {
	if len(content) > maxLoginFile {
		return nil, errors.New("it is larger than 1 MiB")
	}
	return textfile.File{Content: content}.Text()
}

// kerberos signs requests as one principal.
type kerberos struct {
	name, realm string
	keys        *keytab.Keytab
	config      *krb5.Config
}

func (k *kerberos) read(principal string, login domain.Login) (problems domain.Problems) {
	var err error
	if k.config, err = readKerberosConfig(login.KerberosConfig); err != nil {
		problems.Add("krb5_conf", "The krb5.conf cannot be read: %s.", strings.TrimSuffix(shown(err.Error()), "."))
		return problems
	}
	k.name, k.realm, _ = strings.Cut(principal, "@")
	k.realm = cmp.Or(k.realm, k.config.LibDefaults.DefaultRealm)
	if !k.config.LibDefaults.DNSLookupKDC {
		if _, _, err := k.config.GetKDCs(k.realm, true); err != nil {
			problems.Add("krb5_conf", "The krb5.conf names no `kdc` for the realm %s. Allot reads no file that it includes.", domain.Quote(k.realm))
		}
	}

	if k.keys = readKeytab(login.Keytab); k.keys == nil {
		problems.Add("keytab", "The file is no keytab, such as `ktutil` or `kadmin` writes.")
		return problems
	}
	var others []string
	for _, entry := range k.keys.Entries {
		if entry.Principal.String() == k.name+"@"+k.realm {
			return problems
		}
		others = append(others, shown(entry.Principal.String()))
	}
	problems.Add("keytab", "The keytab has no key of %s, only of %s.", domain.Quote(k.name+"@"+k.realm), domain.ListNames(domain.SortedSet(others)))
	return problems
}

func readKerberosConfig(content []byte) (config *krb5.Config, err error) {
	text, err := loginText(content)
	if err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil { // as the library does on some misplaced braces
			err = errors.New("its braces do not match")
		}
	}()
	config, err = krb5.NewFromString(string(text))
	if _, harmless := errors.AsType[krb5.UnsupportedDirective](err); harmless {
		return config, nil
	}
	return config, err
}

// readKeytab returns nil for a file that is none. It gives no cause, since the library's would quote the keys.
func readKeytab(content []byte) (keys *keytab.Keytab) {
	defer func() { _ = recover() }() // the library trusts the lengths in the file
	if read := keytab.New(); len(content) <= maxLoginFile && read.Unmarshal(content) == nil && len(read.Entries) > 0 {
		return read
	}
	return nil
}

// sign gives a request a ticket for its host. Hadoop answers with a cookie that serves for hours, so no ticket is kept.
func (k *kerberos) sign(request *http.Request) error {
	if err := k.checkKDCs(request.Context()); err != nil {
		return err
	}
	session := client.NewWithKeytab(k.name, k.realm, k.keys, k.config, client.DisablePAFXFAST(true))
	defer session.Destroy()
	service := "HTTP/" + strings.ToLower(request.URL.Hostname())
	if err := spnego.SetSPNEGOHeader(session, request, service); err != nil {
		return fmt.Errorf("%s@%s got no Kerberos ticket for %s: %w", k.name, k.realm, service, err)
	}
	return nil
}

// checkKDCs holds the addresses in krb5.conf to the rule for any that an admin types.
func (k *kerberos) checkKDCs(ctx context.Context) error {
	for _, realm := range k.config.Realms {
		for _, kdc := range realm.KDC {
			host, _, _ := net.SplitHostPort(kdc)
			addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // another KDC may answer
			for _, address := range addresses {
				if err := event.CheckDestination(address); err != nil {
					return fmt.Errorf("the KDC %s %w", kdc, err)
				}
			}
		}
	}
	return nil
}
