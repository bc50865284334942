// Writes cldr.txt from the Unicode CLDR data that Node.js carries: node cldr.js > cldr.txt
const dateLanguages = "en de de-AT fr es it pt nl id ms sv da nb fi pl cs sk hu ro tr ru uk el".split(" ");
const unitLanguages = "en en-GB de fr es it pt nl id ru ja zh ko".split(" ");
const units = `acre celsius centimeter day fahrenheit fluid-ounce foot gallon gram hectare hour inch kilogram kilometer liter meter
  mile milliliter millimeter minute month ounce percent pound second week yard year`.split(/\s+/);

/**
 * @param {string} label
 * @param {string[]} words
 */
function print(label, words) {
  const plain = words.map((word) => word.toLowerCase().replace(/\.$/, ""));
  console.log(label + ": " + [...new Set(plain)].filter((word) => /^\p{L}{2,}$/u.test(word) && !word.includes("ʼ")).join(" "));
}

/**
 * @param {{type: string, value: string}[]} parts
 * @param {string} type
 */
function partsOfType(parts, type) {
  return parts.filter((part) => part.type === type).map((part) => part.value);
}

/**
 * A name can differ between standing alone and standing in a date.
 * @param {"month" | "weekday"} part
 * @param {number} date
 */
function dateNames(part, date) {
  const names = [];
  for (const language of dateLanguages) {
    for (const width of ["long", "short"]) {
      for (const withDay of [false, true]) {
        const format = new Intl.DateTimeFormat(language, { [part]: width, day: withDay ? "numeric" : undefined, timeZone: "UTC" });
        names.push(...partsOfType(format.formatToParts(date), part)[0].split("-"));
      }
    }
  }
  return names;
}

/** @param {string} unit */
function unitNames(unit) {
  const names = unitLanguages.flatMap((language) => {
    const format = new Intl.NumberFormat(language, { style: "unit", unit, unitDisplay: "long" });
    return [1, 2, 5].flatMap((n) => partsOfType(format.formatToParts(n), "unit").slice(-1));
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
