package hadoop

import (
	"context"
	"crypto/rand"
	"maps"

	"github.com/allot-project/allot/e2e/process"
)

// Realm is that of a cluster with Kerberos.
const Realm = "ALLOT.TEST"

// Outsider has a keytab, as Admin has, but no rights.
const Outsider = "outsider"

// CertificatePath is the self-signed certificate of a cluster with TLS, in PEM.
func (c *Cluster) CertificatePath() string { return c.path("certificate.pem") }

// KeytabPath is the keytab of Admin or Outsider.
func (c *Cluster) KeytabPath(user string) string { return c.path(user + ".keytab") }

// Krb5ConfPath is the file that names the KDC.
func (c *Cluster) Krb5ConfPath() string { return c.path("krb5.conf") }

func (c *Cluster) setUpTLS(ctx context.Context, site Properties) error {
	store, password := c.path("server.p12"), rand.Text()
	site["yarn.http.policy"] = "HTTPS_ONLY"
	keytool := func(args ...string) error {
		return runIn(ctx, c.dir, "keytool", append(args, "-alias", "server", "-keystore", store, "-storepass", password)...)
	}
	if err := keytool("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "san=dns:localhost", "-startdate", "-1d"); err != nil {
		return err
	}
	if err := keytool("-exportcert", "-rfc", "-file", c.CertificatePath()); err != nil {
		return err
	}
	return c.writeConf("ssl-server.xml", Properties{
		"ssl.server.keystore.location": store, "ssl.server.keystore.type": "pkcs12",
		"ssl.server.keystore.password": password, "ssl.server.keystore.keypassword": password,
	}.XML())
}

// setUpKerberos starts a KDC, and has both the web services and the daemons' own calls need it.
func (c *Cluster) setUpKerberos(ctx context.Context, core, site Properties) error {
	const daemon, web = "yarn/localhost@" + Realm, "HTTP/localhost@" + Realm
	keytab := c.path("daemons.keytab")
	maps.Copy(core, Properties{
		"hadoop.security.authentication":                "kerberos",
		"hadoop.http.filter.initializers":               "org.apache.hadoop.security.AuthenticationFilterInitializer",
		"hadoop.http.authentication.type":               "kerberos",
		"hadoop.http.authentication.kerberos.principal": web,
		"hadoop.http.authentication.kerberos.keytab":    keytab,
	})
	maps.Copy(site, Properties{
		"yarn.resourcemanager.principal": daemon, "yarn.resourcemanager.keytab": keytab,
		"yarn.nodemanager.principal": daemon, "yarn.nodemanager.keytab": keytab,
	})
	ports, err := process.FreePorts(1)
	if err != nil {
		return err
	}
	return c.call(ctx, "/kdc/start", map[string]any{"Name": Realm, "Port": ports[0], "Keytabs": map[string][]string{
		keytab: {daemon, web}, c.KeytabPath(Admin): {Admin + "@" + Realm}, c.KeytabPath(Outsider): {Outsider + "@" + Realm},
	}}, nil)
}
