// Asking the service. A refusal becomes an Error that has its reason and its status.

export async function ask(address, { body, token } = {}) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(address, body && { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("there is no connection to the service");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export async function fragment(path, parameters) {
  const template = document.createElement("template");
  template.innerHTML = await (await ask(`${path}?${new URLSearchParams(parameters)}`)).text();
  return template.content.firstElementChild;
}
