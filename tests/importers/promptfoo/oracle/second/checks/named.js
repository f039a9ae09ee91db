module.exports.loud = (output) => output.includes('!');
