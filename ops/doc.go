// Package ops holds the files for deploying a fleet. Its tests run the services
// as separate processes and check what an operator relies on: certificates and
// passwords, the tenants' NATS permissions, telemetry, and inputs from S3.
package ops
