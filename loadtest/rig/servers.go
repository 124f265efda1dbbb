package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Bucket is the one bucket of the rig's MinIO.
const Bucket = "skilleffect"

// Server is a process that listens at one address and keeps its data in one directory.
type Server struct {
	*Process
	Address, Data string
}

func (r *Rig) server(name, ready string) (*Server, error) {
	data, err := r.subdir(name)
	return &Server{r.Add(&Process{Name: name, Ready: ready}), r.Address(), data}, err
}

// NATS starts one node, or a cluster of them. Settings are more lines for each node's configuration.
func (r *Rig) NATS(ctx context.Context, nodes int, settings string) ([]*Server, error) {
	program, err := goTool(ctx, "tool", "-n", "nats-server")
	if err != nil {
		return nil, err
	}
	routes := make([]string, nodes)
	for i := range routes {
		routes[i] = r.Address()
	}
	var servers []*Server
	for i := range nodes {
		s, err := r.server(fmt.Sprint("nats-", i+1), "Server is ready")
		if err != nil {
			return nil, err
		}
		config := fmt.Sprintf("server_name: %s\nlisten: %s\n%s\n", s.Name, s.Address, settings)
		if nodes == 1 {
			config += fmt.Sprintf("jetstream { store_dir: %q, sync_interval: always }\n", s.Data)
		} else { // clients that learned the nodes' own addresses would get around their proxies
			config += fmt.Sprintf("jetstream { store_dir: %q }\ncluster { name: rig, listen: %s, no_advertise: true, routes: [\"nats://%s\"] }\n",
				s.Data, routes[i], strings.Join(routes, `", "nats://`))
		}
		s.Command = []string{program, "-c", s.Data + ".conf"}
		if err := os.WriteFile(s.Data+".conf", []byte(config), 0o644); err != nil {
			return nil, err
		}
		if err := s.Start(ctx); err != nil {
			return nil, err
		}
		servers = append(servers, s)
	}
	return servers, nil
}

// Redis starts redis-server with an append-only file.
func (r *Rig) Redis(ctx context.Context) (*Server, error) {
	program, err := lookPath("redis-server")
	if err != nil {
		return nil, err
	}
	s, err := r.server("redis", "Ready to accept connections")
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(s.Address)
	s.Command = []string{program, "--bind", host, "--port", port, "--dir", s.Data, "--appendonly", "yes", "--save", ""}
	return s, s.Start(ctx)
}

// MinIO is an S3 server that has Bucket.
type MinIO struct {
	*Server
	keys aws.Credentials
}

// MinIO starts minio with keys of its own.
func (r *Rig) MinIO(ctx context.Context) (*MinIO, error) {
	program, err := lookPath("minio")
	if err != nil {
		return nil, err
	}
	s, err := r.server("minio", "API:")
	if err != nil {
		return nil, err
	}
	m := &MinIO{s, aws.Credentials{AccessKeyID: "skilleffect", SecretAccessKey: rand.Text()}}
	s.Command = []string{program, "server", "--certs-dir", filepath.Join(r.Dir, "certs"), "--address", s.Address, s.Data}
	s.Env = []string{"MINIO_ROOT_USER=" + m.keys.AccessKeyID, "MINIO_ROOT_PASSWORD=" + m.keys.SecretAccessKey, "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
	if err := s.Start(ctx); err != nil {
		return nil, err
	}
	_, err = m.Client().CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(Bucket)})
	return m, err
}

// Client reaches the server directly.
func (m *MinIO) Client() *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: aws.String("http://" + m.Address), UsePathStyle: true, Region: "us-east-1",
		Credentials:                aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return m.keys, nil }),
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	})
}

func (m *MinIO) clientEnv() []string {
	return []string{"AWS_ACCESS_KEY_ID=" + m.keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY=" + m.keys.SecretAccessKey, "AWS_EC2_METADATA_DISABLED=true"}
}
