servers: {}
