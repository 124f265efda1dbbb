# All four programs in one image. Build it from the root of the repository:
#   docker build -f ops/Dockerfile -t skilleffect .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/ ./cmd/skilleffect ./cmd/admitter ./cmd/worker ./cmd/publisher

# Alpine brings the public authorities, and a wget for health checks.
FROM alpine:3.22
RUN adduser -D -u 10001 skilleffect
COPY --from=build /out/ /usr/local/bin/
USER 10001
EXPOSE 7317
CMD ["skilleffect", "serve", "--listen", "0.0.0.0:7317"]
