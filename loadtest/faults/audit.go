package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

// lostShare is the most jobs, per hundred, that the faults may cost all their attempts. Failing every job would be no pass.
const lostShare = 2

// audit looks at the mended fleet, stops it, and looks again.
func (r *run) audit(ctx context.Context, jobs []*trial) {
	r.checkLosses(len(jobs))
	r.awaitClean(ctx, func() error { return r.leftovers(ctx) })
	for _, service := range r.fleet.Services() {
		r.stopClean(ctx, service)
	}
	if err := r.auditBucket(ctx, jobs); err != nil {
		r.breach(runIsSound, "reading the bucket: %v", err)
	}
}

func (f *findings) checkLosses(jobs int) {
	if f.outcomes[lost] > max(2, jobs*lostShare/100) {
		f.breach(rightOutput, "%d jobs %s", f.outcomes[lost], lost)
	}
}

// awaitClean gives leases time to expire, and sweeps time to come round.
func (f *findings) awaitClean(ctx context.Context, leftovers func() error) {
	left := leftovers()
	if left != nil {
		f.logf("waiting for the end of %v", left)
	}
	for start := time.Now(); left != nil && time.Since(start) < stall && rig.Sleep(ctx, time.Second); {
		left = leftovers()
	}
	if left != nil {
		f.breach(nothingLeft, "%v", left)
	}
}

func (f *findings) stopClean(ctx context.Context, service *rig.Service) {
	if !service.Alive() {
		f.breach(servicesLast, "%s ended by itself", service.Name)
	} else if err := stop(ctx, service.Process); err != nil {
		f.breach(servicesLast, "%v", err)
	}
	if err := hostLeftovers(service, 0); err != nil {
		f.breach(nothingLeft, "%v", err)
	}
}

func (r *run) leftovers(ctx context.Context) error {
	server := dialRedis(r.fleet.Redis)
	defer server.Close()
	leases, err := liveLeases(ctx, server)
	if len(leases) > 0 {
		err = fmt.Errorf("the leases %v", leases)
	}
	for _, worker := range r.fleet.Workers {
		err = errors.Join(err, hostLeftovers(worker, slots))
	}
	if err = errors.Join(err, r.messagesLeft(ctx)); err != nil {
		return err
	}
	staged, err := r.fleet.MinIO.Client().ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: aws.String(rig.Bucket), Prefix: aws.String("v1/staging/")})
	if err == nil && len(staged.Contents) > 0 {
		err = fmt.Errorf("%d staged files, such as %s", len(staged.Contents), *staged.Contents[0].Key)
	}
	return err
}

// hostLeftovers allows a live worker its VMs that wait for a job.
func hostLeftovers(s *rig.Service, spares int) (err error) {
	groups := s.Cgroup.Jobs()
	if len(groups) > spares || slices.ContainsFunc(groups, func(g *rig.Cgroup) bool { return g.Limit() > 0 }) {
		err = fmt.Errorf("%d cgroups of %s, such as %s", len(groups), s.Name, groups[0].Dir)
	}
	if s.Scratch != nil {
		files, readErr := os.ReadDir(s.Scratch.Dir)
		if err = errors.Join(err, readErr); len(files) > 0 {
			err = errors.Join(err, fmt.Errorf("the scratch files %v of %s", files, s.Name))
		}
	}
	return err
}

func (r *run) messagesLeft(ctx context.Context) error {
	conn, err := nats.Connect(r.fleet.NATS[0].Address)
	if err != nil {
		return err
	}
	defer conn.Close()
	api, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	for _, name := range []string{"PROPOSALS", "RETURNED", "ADMITTED", "STAGED"} {
		stream, err := api.Stream(ctx, "SKILLEFFECT_"+name)
		if err != nil {
			return err
		}
		if state := stream.CachedInfo().State; state.Msgs > 0 {
			return fmt.Errorf("%d messages in the stream %s, from number %d", state.Msgs, name, state.FirstSeq)
		}
	}
	return nil
}

// keepVersions has the server itself record every write.
func keepVersions(ctx context.Context, minio *rig.MinIO) error {
	_, err := minio.Client().PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
		Bucket: aws.String(rig.Bucket), VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	return err
}

// auditBucket finds each key that was written more often than it was free, and compares the manifests with what submitters were told.
func (r *run) auditBucket(ctx context.Context, jobs []*trial) error {
	bucket := r.fleet.MinIO.Client()
	writes, removals := map[string]int{}, map[string]int{}
	for pages := s3.NewListObjectVersionsPaginator(bucket, &s3.ListObjectVersionsInput{Bucket: aws.String(rig.Bucket)}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, version := range page.Versions {
			writes[*version.Key]++
		}
		for _, marker := range page.DeleteMarkers {
			removals[*marker.Key]++
		}
	}
	manifests := 0
	for key, count := range writes {
		if count > removals[key]+1 {
			r.breach(neverReplaced, "%s was written %d times", key, count)
		}
		if strings.HasPrefix(key, "v1/manifests/") {
			manifests++
		}
	}
	r.logf("the bucket had %d keys, %d of them manifests", len(writes), manifests)
	if manifests != len(jobs) {
		r.breach(oneVerdict, "%d jobs have %d manifests", len(jobs), manifests)
	}
	for _, t := range jobs {
		key := fmt.Sprintf("v1/manifests/%v.json", t.Ref)
		if writes[key] != 1 || removals[key] != 0 {
			r.breach(oneVerdict, "%s was written %d times and removed %d times", key, writes[key], removals[key])
			continue
		}
		object, err := bucket.GetObject(ctx, &s3.GetObjectInput{Bucket: aws.String(rig.Bucket), Key: &key})
		if err != nil {
			return err
		}
		var manifest job.Manifest
		if err := errors.Join(json.NewDecoder(object.Body).Decode(&manifest), object.Body.Close()); err != nil {
			return err
		}
		if t.verdict != nil && !reflect.DeepEqual(manifest, t.verdict.Manifest) {
			r.breach(oneVerdict, "%s is not the verdict that its submitter was given", key)
		}
	}
	return nil
}
