// The shop's Node service.
const http = require("node:http");

const themes = { "1.0.0": { colors: ["teal"] } };

function call(url) {
  return new Promise((resolve, reject) => {
    http.get(url, { agent: false }, (response) => resolve(response.resume())).on("error", reject);
  });
}

async function main() {
  console.log(`storefront ${process.env.VERSION} starting`);
  console.log(`theme ${themes[process.env.VERSION].colors[0]}`);
  await call(process.env.CART_URL);
  setInterval(() => call(process.env.CART_URL), 5000);
  http
    .createServer((request, response) => response.writeHead(["/healthz", "/ready"].includes(request.url) ? 200 : 404).end())
    .listen(process.env.PORT, () => console.log(`listening on ${process.env.PORT}`));
}

main();
