# ivd-mcp inside Envoy 1.40 or later. The module answers the endpoints of ./ivd.toml, and every
# other request goes on to its route.
#
#   ENVOY_DYNAMIC_MODULES_SEARCH_PATH=FOLDER envoy -c module.yaml
#
# FOLDER holds libivd_envoy.so.

static_resources:
  listeners:
    - name: front
      address:
        socket_address: { address: 127.0.0.1, port_value: 8080 }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: front
                route_config:
                  virtual_hosts:
                    - name: app
                      domains: ["*"]
                      routes:
                        - match: { prefix: / }
                          route: { cluster: app }
                http_filters:
                  - name: ivd-mcp
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.dynamic_modules.v3.DynamicModuleFilter
                      dynamic_module_config: { name: ivd_envoy }
                      filter_config:
                        "@type": type.googleapis.com/google.protobuf.StringValue
                        value: ivd.toml
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

  clusters:
    - name: app
      type: STATIC
      connect_timeout: 5s
      load_assignment:
        cluster_name: app
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: { address: 127.0.0.1, port_value: 3000 }
