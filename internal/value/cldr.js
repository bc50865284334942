// Writes cldr.txt from the Unicode CLDR data that Node.js carries: node cldr.js > cldr.txt
const dateLanguages = "en de de-AT fr es it pt nl id ms sv da nb fi pl cs sk hu ro tr ru uk el".split(" ");
const unitLanguages = "en en-GB de fr es it pt nl id ru ja zh ko".split(" ");
const units = `acre celsius centimeter day fahrenheit fluid-ounce foot gallon gram hectare hour inch kilogram kilometer liter meter
  mile milliliter millimeter minute month ounce percent pound second week yard year`.split(/\s+/);

function print(label, words) {
  const plain = words.map((word) => word.toLowerCase().replace(/\.$/, ""));
  console.log(label + ": " + [...new Set(plain)].filter((word) => /^\p{L}{2,}$/u.test(word) && !word.includes("ʼ")).join(" "));
}

// A name can differ between standing alone and standing in a date.
function dateNames(part, date) {
  const names = [];
  for (const language of dateLanguages) {
    for (const width of ["long", "short"]) {
      for (const others of [{}, { day: "numeric" }]) {
        const format = new Intl.DateTimeFormat(language, { [part]: width, ...others, timeZone: "UTC" });
        names.push(...format.formatToParts(date).find((p) => p.type === part).value.split("-"));
      }
    }
  }
  return names;
}

function unitNames(unit) {
  const names = unitLanguages.flatMap((language) => {
    const format = new Intl.NumberFormat(language, { style: "unit", unit, unitDisplay: "long" });
    return [1, 2, 5].map((n) => format.formatToParts(n).findLast((p) => p.type === "unit").value);
  });
  return names.filter((name) => name !== "mil"); // a mile in Indonesian, but a thousand in Spanish
}

console.log(`# Written by cldr.js from Unicode CLDR ${process.versions.cldr}. Copyright Unicode, Inc., under the Unicode License v3.`);
for (let month = 1; month <= 12; month++) {
  print("month " + month, dateNames("month", Date.UTC(2024, month - 1, 15)));
}
for (let day = 1; day <= 7; day++) {
  print("weekday " + day, dateNames("weekday", Date.UTC(2024, 0, day)));
}
for (const unit of units) {
  print("unit " + unit, unitNames(unit));
}
