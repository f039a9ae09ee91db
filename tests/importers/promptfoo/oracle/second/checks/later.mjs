export default async function (output, context) {
  return { pass: output.includes(context.vars.text), score: 1, reason: 'looked' };
}
