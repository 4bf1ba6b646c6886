# The shop's Ruby worker.
require "socket"

$stdout.sync = true

def connect(host, port)
  TCPSocket.new(host, port).close
end

puts "loyalty #{ENV.fetch("VERSION")} starting"
puts "#{Integer(ENV.fetch("POINTS_PER_EURO"))} points for each euro"
connect(ENV.fetch("CACHE_HOST"), Integer(ENV.fetch("CACHE_PORT")))
puts "waiting for orders"
sleep
