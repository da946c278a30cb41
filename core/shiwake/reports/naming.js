// Saves the names of the groups as a label map. Nothing leaves the page in any other way.
const inputs = [...document.querySelectorAll("input[data-group]")];
const button = document.querySelector("#save");
const isNamed = (input) => input.value.trim() !== "";
const quoted = (text) => `"${text.trim().replaceAll('"', '""')}"`;
let unsaved = false;

function update() {
  const named = inputs.filter(isNamed);
  const rows = named.reduce((sum, input) => sum + Number(input.dataset.size), 0);
  const status = document.querySelector("#named");
  status.textContent = status.dataset.template
    .replace("{named}", named.length)
    .replace("{rows}", rows.toLocaleString("en"));
  const names = new Set(named.map((input) => input.value.trim()));
  document.querySelector("#names").replaceChildren(...[...names].map((name) => new Option(name)));
  button.disabled = named.length === 0;
}

inputs.forEach((input, index) => {
  input.addEventListener("input", () => {
    unsaved = true;
    update();
  });
  input.addEventListener("keydown", (event) => {
    // An input method takes Enter to settle its text. Safari tells of that only by the code.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !isComposing) (inputs[index + 1] ?? button).focus();
  });
});

button.addEventListener("click", () => {
  const lines = inputs.map((input) => `${input.dataset.group},${quoted(input.value)}\r\n`);
  const file = new Blob(["\ufeffgroup,name\r\n", ...lines], { type: "text/csv" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = button.value;
  link.click();
  unsaved = false;
});

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("pageshow", update);
