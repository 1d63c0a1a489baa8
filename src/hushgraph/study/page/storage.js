// What this browser remembers: each report that it has made, and never a pick.
//
// Privacy: a report is stored once and never replaced, and only a stored one is sent. It is found
// by its invitation, or by its study and label, so a link that is issued again draws nothing new.

async function openStorage(invitation, terms, node) {
  const invitationHash = hex(await sha256(utf8.encode(invitation)));
  const keys = [["invitation", invitationHash], ["study", terms.id, node]];
  const about = JSON.stringify([terms, node]);
  const database = await new Promise((resolve, reject) => {
    const opening = indexedDB.open("hushgraph", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("reports");
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = reject;
  }).catch(() => Promise.reject(new Stop("no-storage")));

  // Return the stored report. If there is none, store the given one, if any. Tabs take turns.
  return (report) =>
    new Promise((resolve, reject) => {
      const transaction = database.transaction("reports", "readwrite", { durability: "strict" });
      const reports = transaction.objectStore("reports");
      const found = keys.map((key) => reports.get(key));
      let kept;
      found[1].onsuccess = () => {
        kept = found[0].result ?? found[1].result ?? (report && { about, report });
        if (kept?.about === about) for (const key of keys) reports.put(kept, key);
      };
      transaction.onabort = () => reject(new Stop("no-storage"));
      transaction.oncomplete = () =>
        kept && kept.about !== about ? reject(new Stop("mismatch")) : resolve(kept?.report);
    });
}
