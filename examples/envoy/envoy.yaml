# Envoy in front of the two replicas of ../haproxy/ivd.toml: envoy -c envoy.yaml
#
# No request is lost when one of them is killed. To run ivd-mcp inside Envoy, see module.yaml.

static_resources:
  listeners:
    - name: mcp
      address:
        socket_address: { address: 127.0.0.1, port_value: 8080 }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: mcp
                # Adds the client's address to X-Forwarded-For.
                use_remote_address: true
                route_config:
                  virtual_hosts:
                    - name: mcp
                      domains: ["*"]
                      routes:
                        - match: { prefix: / }
                          # The largest message, since only a body that Envoy has kept is sent again.
                          request_body_buffer_limit: 4194304
                          route:
                            cluster: replicas
                            timeout: 60s
                            # Every tool only reads, so a POST is safe to send again.
                            retry_policy:
                              retry_on: connect-failure,reset,retriable-status-codes
                              retriable_status_codes: [503]
                              num_retries: 3
                              # A killed replica counts as healthy until two checks have failed.
                              retry_host_predicate:
                                - name: envoy.retry_host_predicates.previous_hosts
                                  typed_config:
                                    "@type": type.googleapis.com/envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate
                              host_selection_retry_max_attempts: 5
                http_filters:
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

  clusters:
    - name: replicas
      type: STATIC
      connect_timeout: 5s
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config: { http_protocol_options: {} }
          # Under `limits.idle_time`, so that Envoy closes an idle connection first.
          common_http_protocol_options: { idle_timeout: 60s }
      # By default only three retries run at once, and a killed replica fails all that it holds.
      circuit_breakers:
        thresholds: [{ max_retries: 1024 }]
      health_checks:
        - http_health_check: { path: /readyz, host: localhost }
          interval: 0.5s
          no_traffic_interval: 0.5s
          timeout: 5s
          unhealthy_threshold: 2
          healthy_threshold: 1
      load_assignment:
        cluster_name: replicas
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: { address: 127.0.0.1, port_value: 8801 }
                  health_check_config: { port_value: 8811 }
              - endpoint:
                  address:
                    socket_address: { address: 127.0.0.1, port_value: 8802 }
                  health_check_config: { port_value: 8812 }
