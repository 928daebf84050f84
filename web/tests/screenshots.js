// Saves a picture of every place in web/dist/screenshots: `npm run screenshots [light|dark] [desktop|phone]`.

import { DESKTOP, launch, open, PHONE } from "./support.js";
import { tour } from "./tour.js";

const wanted = process.argv.slice(2);
const browser = await launch();
for (const colorScheme of ["light", "dark"]) {
  for (const [size, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    if (wanted.every((word) => word === colorScheme || word === size)) {
      const page = await open(await browser.newContext({ colorScheme, viewport }));
      page.setDefaultTimeout(Number(process.env.PATIENCE ?? 30) * 1000);
      await tour(page, (place) =>
        page.screenshot({
          path: `dist/screenshots/${size}-${colorScheme}-${place}.png`,
          animations: "disabled",
        }),
      );
    }
  }
}
await browser.close();
